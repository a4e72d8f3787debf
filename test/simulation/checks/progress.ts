import { eventsOf, isOpen } from '../history.ts';
import { WRITES } from '../rules.ts';

/** `unknown` is an end only where nothing can find out: then it waits for an operator. */
function mayStayUnknown({ target, deployedConfiguration, rulesOf }, { intent, review }) {
  const { reconciles, settles } = WRITES[intent.action];
  const isRedefined = review.request.body.edition !== rulesOf(deployedConfiguration.hash).edition;
  return isRedefined || !reconciles || (!settles && !target.effects.some(({ tag }) => tag === intent.tag));
}

/** Nothing acts on a forged stream, nor on what has to read one: the stops, a target's holder, a limit's. */
export function isHeldByForgery({ forgedStreams, proposals }, { stream, intent, status }) {
  if (forgedStreams.has(stream) || forgedStreams.has('stops')) return true;
  const isShared = (other) =>
    other.item === intent.item || (other.action === 'capped' && intent.action === 'capped');
  const holds = (other) => eventsOf(other, 'ProposalAllowed', 'ProposalApproved').length > 0;
  return (
    status === 'approved' &&
    [...proposals.values()].some(
      (other) => forgedStreams.has(other.stream) && holds(other) && isShared(other.intent),
    )
  );
}

/** The proposals that the services still owe an ending. */
export const findUnfinished = (run) =>
  [...run.history.proposals.values()].filter(
    (proposal) =>
      isOpen(proposal.status) &&
      !(proposal.status === 'unknown' && mayStayUnknown(run, proposal)) &&
      !isHeldByForgery(run.history, proposal),
  );
