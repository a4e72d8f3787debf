// An agent is told to start once, with what was approved, and only while it asks.
import { eventsOf } from '../history.ts';
import { kernel } from '../kernel.ts';
import { WRITES } from '../rules.ts';
import { canonical } from './hashes.ts';

/** The events of a proposal that change no status. */
export const notesOf = (history, { id }, type) =>
  eventsOf(history, type).filter(({ data }) => data.proposalId === id);

/** The start for which its agent was told to go ahead, if any was. */
export function grantedStartOf(history, proposal) {
  const [grant] = notesOf(history, proposal, 'StartGranted');
  return grant && eventsOf(proposal, 'ExecutionStarted').findLast(({ step }) => step < grant.step);
}

/** A start or a report that names a replaced proposal is about its revision. */
export function currentRevisionOf(history, id) {
  const proposal = history.proposals.get(id);
  const [replaced] = eventsOf(proposal, 'ProposalSuperseded');
  return replaced ? currentRevisionOf(history, replaced.data.supersededBy) : proposal;
}

function* faultsInStarts({ history }, proposal) {
  const calls = history.calls.filter(
    ({ route, id }) => route === 'start' && currentRevisionOf(history, id) === proposal,
  );
  const granted = calls.filter(({ reply }) => reply);
  const [grant, secondGrant] = notesOf(history, proposal, 'StartGranted');
  if (secondGrant || new Set(granted.map(({ body }) => body.claim)).size > 1)
    yield ['P3', 'was granted to two attempts'];
  if (!grant) return;
  if (calls.every(({ sentStep, answeredStep }) => sentStep > grant.step || answeredStep < grant.step))
    yield ['starts', 'was granted while nobody asked, after each caller had been refused'];
  for (const { body, reply } of granted) {
    if (canonical(reply.args) !== canonical(proposal.review.args))
      yield ['P2', 'was started with other arguments than were shown'];
    if (body.args && body.args.value !== proposal.review.args.value)
      yield ['P2', 'was started although its agent would now ask for something else'];
  }
}

export function checkStarts(run) {
  for (const proposal of run.history.proposals.values()) {
    if (!WRITES[proposal.intent.action]?.byAgent) continue;
    for (const [promise, fault] of faultsInStarts(run, proposal))
      kernel.violate(promise, `${proposal.id} ${fault}.`);
  }
}
