// P9: holds what the log says, and what each client was told, against what the target did.
import { eventsOf, isOpen } from '../history.ts';
import { kernel } from '../kernel.ts';
import { WRITES } from '../rules.ts';

const LAG_ALLOWED_MS = 1000;

const hadNoEffect = (status) => !isOpen(status) && status !== 'executed';

const looksBefore = ({ target }, { host, step, proposal }, sinceStep) =>
  target.looks.filter(
    (look) =>
      look.host === host && look.tag === proposal.intent.tag && look.step > sinceStep && look.step < step,
  );

/** The limit, if any, under which the log may deny an effect. */
function limitOnDenial(run, denial, { write, change }) {
  if (denial.type === 'EffectRuledOut') return 'an operator ruled out a write that took effect';
  const { wasRepeated, answer, value } = write;
  if (!wasRepeated || !answer) return undefined;
  // The answer was to a proxy's repeat, and only the state could show what the first arrival had done.
  for (const look of looksBefore(run, denial, answer.step)) {
    if (look.change.version > change.version && look.value !== value)
      return "a repeat's refusal was believed, as someone had overwritten the write";
    if (look.change.version < change.version && look.atMs >= answer.atMs + LAG_ALLOWED_MS)
      return "a repeat's refusal was believed, as reads lagged by over a second";
  }
  return undefined;
}

/** The limit, if any, under which the log may report an effect that has not happened. */
function limitOnReport(run, done) {
  const { proposal, payload } = done;
  const writes = run.network.writes.filter((write) => write.proposal === proposal);
  if (!WRITES[proposal.intent.action].verifies || writes.length === 0) return undefined;
  const [{ value, leftStep }] = writes;
  const wasLiedTo = writes.some(({ wasIgnored }) => wasIgnored);
  const showsIntended = looksBefore(run, done, leftStep).some((look) => look.value === value);
  if (showsIntended && (wasLiedTo || proposal.shown !== value))
    return '`verify` held of a state that someone else had brought about';
  if (wasLiedTo && payload.value.message?.includes('could not be read back'))
    return 'a false success was passed on as unverified, as the target could not be read';
  return undefined;
}

function checkLog(run, proposal) {
  const { id, events } = proposal;
  const effects = run.target.effectsOf(proposal);
  const accept = (limit, fault) => {
    if (limit) kernel.note(`limit: ${limit}`, id);
    else kernel.violate('P9', fault);
    return limit !== undefined;
  };
  for (const effect of effects) {
    // A deferral says that no earlier start had an effect, and an ending that none has or ever will.
    const denial = events.find(
      ({ type, status, step }) =>
        hadNoEffect(status) || (type === 'ExecutionDeferred' && step > effect.write.start?.step),
    );
    if (denial)
      effect.isOverlooked = accept(
        limitOnDenial(run, denial, effect),
        `${id} took effect, despite ${denial.type}.`,
      );
  }
  const done = events.find(({ status }) => status === 'executed');
  if (done && !effects.some(({ step }) => step < done.step)) {
    proposal.isPresumedDone = accept(limitOnReport(run, done), `${id} is executed, with no effect before.`);
    for (const effect of effects) effect.isOverlooked = proposal.isPresumedDone;
  }
  const tripped = ({ trigger, setStep }) => trigger === 'late_effect' && setStep < done.step;
  if (
    done &&
    events.some(({ status }) => hadNoEffect(status)) &&
    ![...run.history.stops.values()].some(tripped)
  )
    kernel.violate('P3', `${id} succeeded after it had ended without effect, and no stop was set.`);
}

/** A reply about a proposal that was replaced answers for its replacements too. */
function withSuccessors({ proposals }, proposal) {
  const [replaced] = eventsOf(proposal, 'ProposalSuperseded');
  const successor = replaced && proposals.get(replaced.data.supersededBy);
  return successor ? [proposal, ...withSuccessors({ proposals }, successor)] : [proposal];
}

function* faultsInReply({ history, target }, { reply, intent, sentStep, answeredStep }) {
  const { id, outcome, final, isError } = reply;
  const proposal = history.proposals.get(id);
  if (!proposal || !(proposal.intent.action in WRITES)) return;
  const meant = withSuccessors(history, proposal);
  const effects = meant.flatMap((one) => target.effectsOf(one));
  const known = effects.filter(({ isOverlooked }) => !isOverlooked);
  const isDone = effects.some(({ step }) => step < answeredStep) || meant.some((one) => one.isPresumedDone);
  if (isError !== undefined && isError === (outcome === 'done')) yield `${outcome}, with isError ${isError}`;
  if (outcome === 'done' && !isDone) yield 'done, before any effect';
  if (outcome === 'none' && known.some(({ step }) => final || step < sentStep))
    yield 'none, yet it took effect';
  if (outcome !== 'none' || !final || !intent?.key) return;
  // A retry that an edit of the configuration turns away must not hide that the first try got through.
  const tookEffect = (other) => target.effectsOf(other).some(({ isOverlooked }) => !isOverlooked);
  if (intent.proposals.some((other) => other.events[0].step < sentStep && tookEffect(other)))
    yield 'none, yet an earlier try of the same request took effect';
}

export function checkTruth(run) {
  const { proposals, calls } = run.history;
  for (const proposal of proposals.values()) if (proposal.intent.action in WRITES) checkLog(run, proposal);
  for (const call of calls.filter(({ reply }) => reply?.outcome)) {
    for (const fault of faultsInReply(run, call))
      kernel.violate('P9', `${call.who}'s ${call.route} was told of ${call.reply.id}: ${fault}.`);
  }
}
