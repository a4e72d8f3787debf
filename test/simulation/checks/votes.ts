// Who has voted. The clients' own record is the evidence, since the log is what is being judged.
import { eventsOf } from '../history.ts';
import { tokenIdOf } from '../keys.ts';

/** The executor reads revocations after the start, so any earlier one is seen. */
export const wasRevoked = ({ history }, tokenId, { start }) =>
  eventsOf(history, 'TokensRevoked').some(
    ({ step, data }) => step < start.step && data.tokenIds.includes(tokenId),
  );

/** Those with the role who had approved `subject` in time for a write, and whose votes still count for that write. */
export function votersFor(run, sent, subject, role) {
  const { intent, proposal, approval, rules } = sent;
  // An edited write that its agent asks for again is the agent's own.
  const editors = proposal.original || proposal.events[0].data.revises ? intent.editors : [];
  const interested = [rules.agents[intent.agent].owner, intent.task?.onBehalfOf, ...editors];
  const hasApproved = (name) =>
    run.history.calls.some(
      ({ route, who, id, body, sentStep }) =>
        route.startsWith('approve') &&
        who === name &&
        id === subject.id &&
        body.digest === subject.digest &&
        sentStep < approval.step,
    );
  return Object.keys(rules.people).filter(
    (name) =>
      rules.people[name].includes(role) &&
      !interested.includes(name) &&
      !wasRevoked(run, tokenIdOf(name), sent) &&
      hasApproved(name),
  );
}
