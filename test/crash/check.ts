import { isSettled } from './clients.ts';

/**
 * What a request that is sent again may meet, when its first sending was recorded. A vote is also refused while another
 * write to its target is unknown, and is then cast later.
 */
const HARMLESS_REFUSALS = ['409 not_pending', '409 not_unknown', '409 target_unresolved'];

/** How often each status allows a job to have taken effect. Any other allows no effect. */
const EFFECT_COUNTS = { executed: [1], unknown: [0, 1] };

function* faultsOf(job, effectCount, isLogged) {
  const { told, last, stopId, plan } = job;
  for (const refusal of job.refusals) if (!HARMLESS_REFUSALS.includes(refusal)) yield `got ${refusal}`;
  if (effectCount > 1) yield `took effect ${effectCount} times`;
  if (stopId && !isLogged('StopSet', stopId)) yield 'lost its stop';
  if (job.isResumed && !isLogged('StopLifted', stopId)) yield 'lost the lifting of its stop';
  if (effectCount > 0 && (stopId || plan === 'reject')) yield `took effect despite its ${plan}`;
  if (!last || !isLogged('ProposalMade', last.id)) return yield 'lost its proposal';

  if (told.some(({ id, digest }) => id !== last.id || digest !== last.digest))
    yield 'became another proposal';
  const decision = plan === 'vote' ? 'VoteCast' : 'ProposalRejected';
  if (job.isDecided && !isLogged(decision, last.id)) yield 'lost its vote';
  const resolution = job.resolvedAs === 'done' ? 'EffectConfirmed' : 'EffectRuledOut';
  if (job.resolvedAs && !isLogged(resolution, last.id)) yield "lost the operator's finding";
  const changed = told.find(({ final, status }) => final && status !== last.status);
  if (changed) yield `was reported as ${changed.status}, but is ${last.status}`;

  if (!isSettled(last)) yield `is still ${last.status}`;
  else if (effectCount <= 1 && !(EFFECT_COUNTS[last.status] ?? [0]).includes(effectCount))
    yield `is ${last.status} with ${effectCount ? 'an' : 'no'} effect`;
}

/** Holds what clients were told, and what the bank did, against the log and the API as they are at the end. */
export function findFaults({ jobs, effects, events }) {
  const logged = new Set(events.map(({ type, data }) => `${type} ${data.proposalId ?? data.stopId}`));
  const isLogged = (type, id) => logged.has(`${type} ${id}`);
  return jobs.flatMap((job) =>
    [...faultsOf(job, effects.get(job.number) ?? 0, isLogged)].map(
      (fault) => `Job ${job.number} (${job.action}, ${job.told[0]?.id}) ${fault}.`,
    ),
  );
}
