import { findFaults } from '../crash/check.ts';

/** The events that give each ending which this load can meet. */
const ENDINGS = {
  executed: ['ExecutionSucceeded', 'EffectConfirmed'],
  failed: ['ExecutionFailed', 'EffectRuledOut'],
  denied: ['ProposalDenied'],
  rejected: ['ProposalRejected'],
  stale: ['ProposalWentStale'],
  stopped: ['ProposalStopped'],
};
const UNAPPROVED = ['proposed', 'pending'];

function groupBy(items, nameOf) {
  const groups = new Map();
  for (const item of items)
    (groups.get(nameOf(item)) ?? groups.set(nameOf(item), []).get(nameOf(item))).push(item);
  return (name) => groups.get(name) ?? [];
}

/** By the clients' clock alone: it was approved after the stop was acknowledged, and before anyone asked to lift it. */
function* faultsUnder(stop, job, arrivals) {
  const { setAtMs = Infinity, liftAskedAtMs = Infinity } = stop;
  if ((job.votedAtMs ?? job.proposedAtMs) < setAtMs || arrivals.length === 0) return;
  if (arrivals.some(({ atMs }) => atMs < liftAskedAtMs)) yield 'reached the bank under a stop';
  else if (job.told.some(({ status, atMs }) => !UNAPPROVED.includes(status) && atMs < liftAskedAtMs))
    yield 'was released when its stop was lifted';
}

/** By the log's order: the starts of each proposal that no stop covered. Any other start must send nothing. */
function findFreeStarts(events, jobOf) {
  const stopped = new Map();
  const starts = events.filter(({ type, data, payload }) => {
    if (type === 'StopSet') stopped.set(data.stopId, payload?.target?.slice('account/'.length, -1) ?? '');
    if (type === 'StopLifted') stopped.delete(data.stopId);
    if (type !== 'ExecutionStarted') return false;
    return ![...stopped.values()].some((accounts) => jobOf(data.proposalId)?.account.startsWith(accounts));
  });
  return groupBy(starts, ({ data }) => data.proposalId);
}

/** Holds what the clients were told, and what the bank saw, against the rows of the last primary. */
export function findViolations({ jobs, stops, effects, arrivals, events }) {
  const acknowledged = jobs.filter(({ told }) => told.length > 0);
  const jobsById = new Map(acknowledged.map((job) => [job.told[0].id, job]));
  const arrivalsOf = groupBy(arrivals, ({ job }) => job);
  const freeStartsOf = findFreeStarts(events, (id) => jobsById.get(id));
  const eventsOf = groupBy(events, ({ data }) => data.proposalId ?? data.stopId);
  const isLogged = (id, ...types) => eventsOf(id).some(({ type }) => types.includes(type));

  function* faultsOf(job) {
    const { told, last, action, account } = job;
    if (told.length === 0) return yield `was never acknowledged (${job.refusals.join() || 'no answer'})`;
    const [{ id }, sent] = [told[0], arrivalsOf(job.number)];
    if (last?.status === 'unknown') yield 'is still unknown';
    const outcome = told.find(({ final }) => final)?.status;
    if (outcome && !isLogged(id, ...(ENDINGS[outcome] ?? []))) yield `lost its outcome, ${outcome}`;
    // The bank may refuse a repeat for reasons of its own, and it would then leave no second effect.
    if (action.startsWith('plain') && sent.length > 1) yield `was sent ${sent.length} times with no key`;
    if (sent.length > freeStartsOf(id).length)
      yield 'was sent without a start in the log, or by one under a stop';
    for (const stop of stops) if (account.startsWith(stop.accounts)) yield* faultsUnder(stop, job, sent);
  }

  function* faultsOfStop({ id, isLifted }) {
    if (id && !isLogged(id, 'StopSet')) yield `The stop ${id} was lost.`;
    if (isLifted && !isLogged(id, 'StopLifted')) yield `The lifting of the stop ${id} was lost.`;
  }

  const strays = events.filter(({ type, data }) => type === 'ProposalMade' && !jobsById.has(data.proposalId));
  return [
    ...findFaults({ jobs: acknowledged, effects, events }),
    ...jobs.flatMap((job) =>
      [...faultsOf(job)].map((fault) => `Job ${job.number} (${job.action}, ${job.told[0]?.id}) ${fault}.`),
    ),
    ...stops.flatMap((stop) => [...faultsOfStop(stop)]),
    ...strays.map(({ data }) => `No client was told of the proposal ${data.proposalId}.`),
  ];
}
