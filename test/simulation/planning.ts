// Agents who propose several writes as one plan, and people who decide on it. Each step is an ordinary proposal once it
// is made, and the other actors treat it as one.
import { send } from './client.ts';
import { forgeMessage, forgeProgress, forgeVoter, useRetiredKey } from './forger.ts';
import { kernel } from './kernel.ts';
import { WRITES } from './rules.ts';

const REASON = { reason: 'The simulation says so.' };
/** What can be done to a plan by aiming at one of its steps, made or not. */
const ACTS_ON_STEPS = ['stop', 'changeWorld', 'reconfigure', 'revoke'];

/** The value is an earlier step's result. No thing is given one value twice, since the checkers tell writes apart by it. */
function referToResult(steps, step, index) {
  const from = kernel.random.between(0, index - 1);
  const { tag } = steps[from];
  if (steps.some((other) => other.item === step.item && other.value === tag)) return;
  Object.assign(step, { value: tag, args: { ...step.args, value: { $step: from, path: 'tag' } } });
}

export function proposePlan(actors) {
  const { run } = actors;
  const { random } = kernel;
  const { who, task } = actors.usual();
  const agent = task ? 'desk' : who;
  const key = `plan-${run.history.planIntents.size + 1}`;
  const plan = { key, who, onFailure: random.pick(['stop', 'undo']) };
  plan.steps = Array.from({ length: random.between(2, 3) }, (_, index) => {
    const wish = { ...actors.usual(task), agent, who, task, key: undefined };
    const intent = actors.intend({ ...wish, action: WRITES[wish.action].byAgent ? 'put' : wish.action });
    return Object.assign(intent, { plan, index, operation: intent.operation ?? `step ${intent.tag}` });
  });
  for (const [index, step] of plan.steps.entries())
    if (index > 0 && random.chance(0.3)) referToResult(plan.steps, step, index);
  run.history.planIntents.set(key, plan);
  const steps = plan.steps.map(({ action, args }) => ({ action, args }));
  const query = { wait: random.pick([0, 0, 1]) };
  plan.request = { route: 'proposePlan', who, query, body: { key, steps, onFailure: plan.onFailure } };
  send(run, plan.request);
}

function vote(run, { id, digest }, who = kernel.random.pick(['ann', 'ben', 'olga', 'bot'])) {
  const { random } = kernel;
  send(run, { route: 'approvePlan', who, id, body: { digest: random.chance(0.05) ? 'v1:0' : digest } });
}

function ask(run, { id, intent }) {
  const { random } = kernel;
  send(run, {
    route: 'getPlan',
    who: random.pick([intent.who, 'ann']),
    id,
    query: { wait: random.pick([0, 1]) },
  });
}

const ACTS = {
  vote,
  ask,
  forgeMessage,
  forgeProgress,
  forgeToken: forgeVoter,
  repeat: (run, { intent }) => send(run, intent.request),
  cancel: (run, { id, intent }) =>
    send(run, { route: 'cancelPlan', who: kernel.random.pick([intent.who, 'opal', 'rival']), id }),
};

/** Called for each event of a plan, and of its steps. */
export function reactToPlan(actors, type, plan, soon) {
  const { run, plot } = actors;
  const { random } = kernel;
  if (type === 'ApprovalRequested' && plan.status === 'pending') {
    for (const who of ['ann', 'ben']) if (random.chance(0.9)) soon(() => vote(run, plan, who));
    if (random.chance(0.05))
      soon(() => send(run, { route: 'rejectPlan', who: 'ben', id: plan.id, body: REASON }));
  }
  if (run.history.retiredKeyIds.size > 0 && random.chance(0.2)) run.later(0, () => useRetiredKey(run, plan));
  if (random.chance(0.1)) soon(() => ask(run, plan));
  for (const [act, rate] of Object.entries(plot.meddling)) {
    // A plan has many more events than a proposal.
    if (!(rate > 0 && random.chance(rate / 3))) continue;
    if (act in ACTS) soon(() => ACTS[act](run, plan));
    if (ACTS_ON_STEPS.includes(act)) soon(() => actors[act]({ intent: random.pick(plan.intent.steps) }));
  }
}
