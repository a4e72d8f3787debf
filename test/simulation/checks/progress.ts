import { eventsOf, isOpen } from '../history.ts';
import { isSameAction, WRITES } from '../rules.ts';
import { thingOf } from '../target.ts';
import { grantedStartOf, notesOf } from './starts.ts';

/** The doubts that `verify` can settle: the target has answered, so the state is evidence. */
const ANSWERED_CODES = ['accepted', 'verify_failed', 'doubtful_refusal', 'rate_limited'];

/** A doubt carries its action's definition, unless the action was edited before the doubt could be recorded. */
function hasLostItsAction({ history, rulesOf }, proposal) {
  const start = eventsOf(proposal, 'ExecutionStarted').at(-1);
  const doubt = eventsOf(proposal, 'OutcomeBecameUnknown').at(-1);
  const sentUnder = rulesOf(start.data.configurationHash);
  const isEdited = ({ data }) =>
    !isSameAction(proposal.intent.action, sentUnder, rulesOf(data.configurationHash));
  // An executor keeps the definition of what it sent itself, but not of what it handed to an agent.
  const wasKept = doubt.host === start.host && !WRITES[proposal.intent.action].byAgent;
  return !wasKept && history.activationsBetween(start.step, doubt.step).some(isEdited);
}

/** An executor that lives, and sent nothing, must give its start back. */
function isKnownUnsent({ network, history }, proposal) {
  if (WRITES[proposal.intent.action].byAgent) return !grantedStartOf(history, proposal);
  const [start, ...others] = eventsOf(proposal, 'ExecutionStarted');
  return (
    others.length === 0 && !start.host.isDead && !network.writes.some((write) => write.proposal === proposal)
  );
}

/** `unknown` is an end only where nothing can find out: then it waits for an operator. */
function mayStayUnknown(run, proposal) {
  if (isKnownUnsent(run, proposal)) return false;
  const { intent, shown, events } = proposal;
  const { reconciles, settles, verifies } = WRITES[intent.action];
  const [effect] = run.target.effectsOf(proposal);
  const isShown =
    effect && effect.write.value !== shown && run.target.stateOf(thingOf(intent)) === effect.change;
  const canVerify = verifies && isShown && ANSWERED_CODES.includes(events.at(-1).data.code);
  // Finding the write does not help once `verify` has failed, as when someone has overwritten it.
  const canFind = reconciles && (settles || effect) && events.at(-1).data.code !== 'verify_failed';
  return !(canVerify || canFind) || hasLostItsAction(run, proposal);
}

/** Nothing acts on a halted stream, nor on what has to read one: the stops, a target's holder, a limit's. */
function isHeldByHalt(history, { stream, intent, status }) {
  if (history.isHalted(stream) || history.isHalted(intent.plan?.proposal.stream) || history.isHalted('stops'))
    return true;
  const isShared = (other) =>
    thingOf(other) === thingOf(intent) || (other.action === 'capped' && intent.action === 'capped');
  const holds = (other) => eventsOf(other, 'ProposalAllowed', 'ProposalApproved').length > 0;
  return (
    status === 'approved' &&
    [...history.proposals.values()].some(
      (other) => history.isHalted(other.stream) && holds(other) && isShared(other.intent),
    )
  );
}

/** A report must lead to its outcome, however late it comes. Only `verify` may doubt it. */
function hasUnheardReport(history, proposal) {
  const report =
    WRITES[proposal.intent.action]?.byAgent && notesOf(history, proposal, 'OutcomeReported').at(-1);
  if (!report || report.data.outcome === 'unknown') return false;
  const status = report.data.outcome === 'done' ? 'executed' : 'failed';
  return !proposal.events.some(
    (event) => event.step > report.step && (event.status === status || event.data.code === 'verify_failed'),
  );
}

const isOwedAnEnding = (run, proposal) =>
  (hasUnheardReport(run.history, proposal) ||
    (isOpen(proposal.status) && !(proposal.status === 'unknown' && mayStayUnknown(run, proposal)))) &&
  !isHeldByHalt(run.history, proposal);

/** A plan waits for as long as one of its steps or undos does, and cannot go past one that is halted. */
function isPlanOwedAnEnding({ history }, { stream, status, intent }) {
  const parts = [...history.proposals.values()].filter(
    (proposal) => (proposal.original ?? proposal).intent.plan === intent,
  );
  const waits = parts.some((part) => isOpen(part.status) || history.isHalted(part.stream));
  return isOpen(status) && !waits && !history.isHalted(stream) && !history.isHalted('stops');
}

/** The proposals and plans that the services still owe an ending. */
export const findUnfinished = (run) => [
  ...[...run.history.proposals.values()].filter((proposal) => isOwedAnEnding(run, proposal)),
  ...[...run.history.plans.values()].filter((plan) => isPlanOwedAnEnding(run, plan)),
];
