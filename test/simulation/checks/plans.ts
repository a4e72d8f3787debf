// A step runs only under its approved plan, in its turn and as it was shown, and a plan's ending tells the truth.
import { eventsOf, isOpen } from '../history.ts';
import { kernel } from '../kernel.ts';
import { thingOf } from '../target.ts';
import { canonical, sha256 } from './hashes.ts';
import { notesOf } from './starts.ts';
import { votersFor } from './votes.ts';

const executedStep = ({ proposals }) =>
  Math.min(
    ...proposals.flatMap(({ events }) =>
      events.filter(({ status }) => status === 'executed').map(({ step }) => step),
    ),
  );

const effectsOf = ({ target }, { proposals }) => proposals.flatMap((proposal) => target.effectsOf(proposal));

/** By that step, as far as anyone could know. */
const isDoneBy = (run, intent, step) =>
  effectsOf(run, intent).some((effect) => effect.step < step) ||
  intent.proposals.some(({ isPresumedDone }) => isPresumedDone);

const knownEffectsOf = (run, intent) => effectsOf(run, intent).filter(({ isOverlooked }) => !isOverlooked);

function* faultsInAuthority(run, sent, plan) {
  const { intent, start, approval, rules } = sent;
  const [approved] = eventsOf(plan, 'ProposalAllowed', 'ProposalApproved');
  if (!(approved?.step < start.step)) yield 'ran although its plan was not approved';
  const voters = votersFor(run, sent, plan, 'approver');
  if (approval.data.plan && voters.length < rules.policy[intent.size]?.quorum)
    yield `ran with only these votes on its plan: [${voters}]`;
  if (approval.data.plan && approval.data.plan.id !== plan.id) yield "ran under another plan's approval";
  const [verdict] = eventsOf(plan, 'ProposalAllowed', 'ApprovalRequested');
  if (start.timeMs >= verdict?.data.expiresAtMs) yield "started after its plan's deadline";
  const halts = ['PlanWithdrawn', 'PlanHalted'].flatMap((type) => notesOf(run.history, plan, type));
  const ends = plan.events.filter(({ status }) => !isOpen(status));
  if (!sent.isResend && [...halts, ...ends].some(({ step }) => step < start.step))
    yield 'started after its plan had stopped';
}

function* faultsInOrder(run, { intent, start }) {
  for (const earlier of intent.plan.steps.slice(0, intent.index))
    if (!(executedStep(earlier) < start.step && isDoneBy(run, earlier, start.step)))
      yield `started before ${earlier.tag} was done`;
}

/** The values that an executor saw of the step's thing, between an earlier step's write to it and that step's end. */
function statesLeftFor({ target, network }, intent) {
  return intent.plan.steps
    .slice(0, intent.index)
    .filter((earlier) => thingOf(earlier) === thingOf(intent))
    .flatMap((earlier) => {
      const sentStep = network.writes.find(({ tag }) => tag === earlier.tag)?.leftStep;
      return target.looks
        .filter(({ tag, step }) => tag === intent.tag && step > sentStep && step < executedStep(earlier))
        .map(({ value }) => value);
    });
}

function* faultsInBinding(run, { write, intent, proposal }, { nonce, review, digest }) {
  if (digest !== `v1:${sha256(canonical({ nonce, review }))}`)
    yield 'is of a plan whose digest covers something else';
  const shown = review.plan.steps[intent.index].review;
  const { method, path, body } = write;
  const { $step: from } = intent.args.value;
  const value = from === undefined ? body?.value : `__step${from}.tag__`;
  const request = { method, url: `http://127.0.0.1:4000${path}`, ...(body && { body: { value } }) };
  if (canonical(request) !== canonical(shown.request)) yield 'is not the request that its plan showed';
  const states = [shown.observed?.item?.value, ...statesLeftFor(run, intent)];
  if (!states.includes(proposal.shown))
    yield `met the state ${proposal.shown}, which its plan did not show and no earlier step left`;
  else if (proposal.shown !== states[0]) kernel.note('plan: a step met what an earlier one left');
  if (from !== undefined) kernel.note("plan: a step sent an earlier one's result");
}

/** `doneCount` steps are said to have run, and no other ever will. */
function* faultsInCount(run, { intent: { steps } }, doneCount, step) {
  for (const intent of steps.slice(0, doneCount))
    if (!isDoneBy(run, intent, step)) yield `that ${intent.tag} ran, before any effect`;
  for (const intent of steps.slice(doneCount))
    if (knownEffectsOf(run, intent).length > 0) yield `that ${intent.tag} did not run, yet it took effect`;
}

function* faultsInEnding(run, plan) {
  const ending = plan.events.find(({ status }) => !isOpen(status));
  if (!ending) return;
  const { status, payload, step } = ending;
  const stepCount = plan.intent.steps.length;
  const doneCount = { executed: stepCount, partial: payload?.value.failedStep }[status] ?? 0;
  kernel.note(`plan ended: ${status}`);
  if (status === 'partial' && !(doneCount > 0 && doneCount < stepCount))
    yield `partial, at step ${doneCount}`;
  yield* faultsInCount(run, plan, doneCount, step);
}

function* faultsInReply(run, plan, { reply: { outcome, final, steps }, sentStep, answeredStep }) {
  const doneCount = steps.filter((step) => step.outcome === 'done').length;
  const whole = doneCount === steps.length ? 'done' : doneCount > 0 ? 'partial' : 'none';
  if (outcome !== 'unknown' && outcome !== whole) yield `${outcome}, with ${doneCount} steps done`;
  for (const [index, intent] of plan.intent.steps.entries()) {
    const told = steps[index].outcome;
    if (told === 'done' && !isDoneBy(run, intent, answeredStep))
      yield `that ${intent.tag} ran, before any effect`;
    if (told === 'none' && knownEffectsOf(run, intent).some(({ step }) => final || step < sentStep))
      yield `that ${intent.tag} did not run, yet it took effect`;
  }
}

export function checkPlans(run) {
  const { history, network } = run;
  const blame = (what, faults) => {
    for (const fault of faults) kernel.violate('plans', `${what} ${fault}.`);
  };
  for (const { sent } of network.writes.filter((write) => write.sent?.intent.plan)) {
    const plan = sent.intent.plan.proposal;
    const what = `The step ${sent.intent.tag} of ${plan.id}`;
    blame(what, [
      ...faultsInAuthority(run, sent, plan),
      ...faultsInOrder(run, sent),
      ...faultsInBinding(run, sent, plan),
    ]);
  }
  for (const plan of history.plans.values()) blame(`The log says of ${plan.id}`, faultsInEnding(run, plan));
  for (const call of history.calls.filter(({ reply }) => reply?.steps)) {
    const plan = history.plans.get(call.reply.id);
    if (plan) blame(`${call.who}'s ${call.route} was told of ${plan.id}`, faultsInReply(run, plan, call));
  }
}
