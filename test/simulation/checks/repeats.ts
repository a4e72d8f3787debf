// A repeat without a key never runs by itself, a write that is wanted again does, and a cancelled call does not.
import { eventsOf } from '../history.ts';
import { kernel } from '../kernel.ts';
import { WRITES } from '../rules.ts';
import { thingOf } from '../target.ts';
import { pairsOf } from './effects.ts';

const executedStep = ({ events }) => events.find(({ status }) => status === 'executed')?.step ?? Infinity;
const startedStep = (proposal) => eventsOf(proposal, 'ExecutionStarted')[0]?.step ?? Infinity;

const operationOf = ({ proposals }, { stream }) =>
  [...proposals.values()].filter((one) => one.stream === stream);

/** Whether another write to the same thing started after this one, and was executed before that step. An undo is none. */
const isWrittenSince = ({ proposals }, earlier, step) =>
  [...proposals.values()].some(
    (other) =>
      !other.original &&
      thingOf(other.intent) === thingOf(earlier.intent) &&
      startedStep(other) > startedStep(earlier) &&
      startedStep(other) < step &&
      executedStep(other) < step,
  );

function checkSecondEffect({ history }, one, other) {
  const [earlier, later] = [one, other].sort((left, right) => left.events[0].step - right.events[0].step);
  const [asked] = operationOf(history, later);
  const tries = operationOf(history, earlier);
  const isRepeat =
    !asked.intent.key && !asked.original && tries.some(({ intent }) => intent === asked.intent);
  if (!isRepeat || earlier.stream === later.stream) return;
  const madeStep = asked.events[0].step;
  const isWantedAgain = history.calls.some(
    ({ tool, args, sentStep }) =>
      tool === 'countersign_again' && sentStep < madeStep && tries.some(({ id }) => id === args.id),
  );
  if (isWantedAgain) kernel.note('repeat: run again on purpose');
  else if (isWrittenSince(history, earlier, madeStep)) kernel.note('repeat: run after a later write');
  else kernel.violate('repeats', `${later.id} repeats ${earlier.id}, and ran by itself.`);
}

const hasLeftBy = ({ tool, reply, abandonedStep, answeredStep }, step) =>
  reply && tool !== 'countersign_wait' && abandonedStep < answeredStep && answeredStep < step;

/** Whether another call may have relied on the proposal as this one gave up. Without a reply, we go by what it asked. */
const isReliedOn = ({ calls, proposals }, proposal, cancelled) =>
  calls.some(
    (call) =>
      call !== cancelled &&
      call.route === 'mcp' &&
      call.who === cancelled.who &&
      call.sentStep < cancelled.answeredStep &&
      !hasLeftBy(call, cancelled.answeredStep) &&
      (call.reply
        ? proposals.get(call.reply.id).stream === proposal.stream
        : call.tool && (!call.intent || call.intent.action === proposal.intent.action)),
  );

function* faultsInCall({ history }, call) {
  const { tool, args, reply, sentStep, abandonedStep, answeredStep } = call;
  const proposal = history.proposals.get(reply.id);
  if (abandonedStep < answeredStep && !reply.replayed && tool !== 'countersign_wait') {
    if (proposal.status === 'cancelled') kernel.note('repeat: a cancelled call was withdrawn');
    if (
      startedStep(proposal) > answeredStep &&
      startedStep(proposal) < Infinity &&
      !isReliedOn(history, proposal, call)
    )
      yield 'was cancelled, and started afterwards';
  }
  const { intent } = proposal;
  if (!reply.replayed || WRITES[intent.action]?.derivesKey || executedStep(proposal) > sentStep) return;
  kernel.note('repeat: joined an executed write');
  if (tool === 'countersign_again' && args.id === reply.id)
    yield 'asked for a second write, and got the first';
  if (tool === intent.action && isWrittenSince(history, proposal, sentStep))
    yield 'was taken for a retry, although a later write had ended the doubt';
}

export function checkRepeats(run) {
  const effects = run.target.effects.filter(({ isOverlooked }) => !isOverlooked);
  for (const [first, second] of pairsOf(effects))
    checkSecondEffect(run, first.write.proposal, second.write.proposal);
  for (const call of run.history.calls.filter(({ tool, reply }) => tool && reply)) {
    for (const fault of faultsInCall(run, call))
      kernel.violate('repeats', `The call of ${call.tool} that led to ${call.reply.id} ${fault}.`);
  }
}
