// Holds each write that left for the target against what was asked for, shown, approved and stopped.
import { eventsOf, isOpen } from '../history.ts';
import { kernel } from '../kernel.ts';
import { BUDGET_EXPIRES_MS, ENVIRONMENT, isSameAction, WRITES } from '../rules.ts';
import { itemNamed, LOCKED } from '../spellings.ts';
import { thingOf } from '../target.ts';
import { canonical, sha256 } from './hashes.ts';
import { promiseBrokenBy, spelling } from './spelling.ts';
import { grantedStartOf } from './starts.ts';
import { votersFor, wasRevoked } from './votes.ts';

function* authority(run, sent) {
  const { write, intent, start, approval, rules } = sent;
  const activations = run.history.activationsBetween(approval.step, start.step);
  if (!activations.some(({ data }) => data.configurationHash === start.data.configurationHash))
    yield 'ran under a configuration that was not active at or after its approval';
  const { actions, items } = rules.agents[intent.agent];
  const isAgents = actions.includes(write.kind) && items.includes(write.item);
  if (!intent.isOperators && !isAgents) yield "is outside its agent's authority";
  if (intent.task?.items.includes(write.item) === false) yield 'is outside its handoff';
  if (!rules.policy[write.query.size] || write.item === LOCKED) yield 'is denied by policy';
  if (intent.tokenIds.some((id) => wasRevoked(run, id, sent))) yield 'ran although its token was revoked';
  if (write.headers.authorization !== ENVIRONMENT.WRITE_TOKEN) yield 'lacks the write credential';
}

function* binding({ rulesOf }, { write, intent, proposal, rules, recheck, isResend }) {
  const { nonce, review, digest, shown, events } = proposal;
  if (digest !== `v1:${sha256(canonical({ nonce, review }))}`) yield 'has a digest of something else';
  const { method, path, body, kind, item, query, effect } = write;
  const request = { method, url: `http://127.0.0.1:4000${path}`, ...(body && { body }) };
  if (!WRITES[kind].byAgent && canonical(request) !== canonical(review.request))
    yield 'is not the request that was shown';
  const isAskedFor = kind === intent.action && item === intent.item && query.size === intent.size;
  if (!isAskedFor || (body && body.value !== intent.value)) yield 'is not what its client asked for';
  if (!isSameAction(kind, rulesOf(events[0].data.configurationHash), rules))
    yield 'ran after its action was redefined';

  const { isConditional = false, isBlind } = WRITES[kind];
  if (review.conditional !== isConditional) yield 'was shown with the wrong guarantee';
  if (!recheck && !isBlind && !(isResend && isConditional))
    yield `was sent with no re-check that found ${shown}`;
  if (isConditional && effect && effect.before.value !== shown)
    yield `is conditional, yet took effect on another state than ${shown}`;
}

function* once({ target, network, clockSpreadMs }, { write, proposal, openStarts, isResend }) {
  // Whether or not this one did arrive late, the target had the right to take that long.
  const givenUp = proposal.events.find(({ data }) => data.code === 'never_arrived');
  if (givenUp?.atMs < write.leftAtMs + target.boundedDelayMs)
    yield 'was given up while it could still arrive';
  if (!isResend) return;
  const { retentionMs, method } = WRITES[write.kind];
  const earlier = network.writes.filter((other) => other !== write && openStarts.includes(other.start));
  // A target that answers a PUT or DELETE with 429 has asked for it again.
  const isAskedForAgain =
    method && earlier.length > 0 && earlier.every(({ answer }) => answer?.status === 429);
  if (!retentionMs && !isAskedForAgain) yield 'was sent again to a target that does not ignore repeats';
  if (write.leftAtMs > openStarts[0].atMs + retentionMs + clockSpreadMs)
    yield "was sent again after its key's retention";
  const differs = (other) =>
    ['idempotency-key', 'if-match'].some((name) => write.headers[name] !== other.headers[name]);
  if (earlier.some(differs)) yield 'was sent again with another key or precondition';
}

function* oneWriter({ history }, { intent, proposal, start, recheck = start, isResend }) {
  if (isResend) return;
  for (const other of history.proposals.values()) {
    // A start that never reached its agent holds nothing once the agent stops asking.
    // Nor does one of a write that has gone back to people since.
    const askedStep =
      eventsOf(other, 'ApprovalRequestedAgain').findLast(({ step }) => step < start.step)?.step ?? 0;
    const started = WRITES[other.intent.action]?.byAgent
      ? grantedStartOf(history, other)
      : eventsOf(other, 'ExecutionStarted').find(({ step }) => step > askedStep);
    if (other === proposal || thingOf(other.intent) !== thingOf(intent) || !(started?.step < start.step))
      continue;
    const before = other.events.filter(({ step }) => step < recheck.step);
    if (before.some(({ status }) => !isOpen(status))) continue;
    const areConditional = WRITES[intent.action].isConditional && WRITES[other.intent.action].isConditional;
    if (areConditional && before.some(({ status }) => status === 'unknown'))
      kernel.note('race: conditional write past an unknown one');
    else yield `was re-checked before ${other.intent.tag} had ended`;
  }
}

/** A budget that asks has its say on the deadline, and a rule that allows then has none. */
function lifetimeMsAfter({ rulesOf }, { size }, { data }) {
  const { quorum, expiresMs = 0 } = rulesOf(data.configurationHash).policy[size] ?? {};
  if (!data.requirements?.some(({ limit }) => limit)) return expiresMs;
  return quorum > 0 ? Math.min(expiresMs, BUDGET_EXPIRES_MS) : BUDGET_EXPIRES_MS;
}

/** Going back to people starts the time anew, but only for a write that has no vote. */
function deadlineMsOf(run, { intent, proposal, approval }) {
  const [verdict] = eventsOf(proposal, 'ProposalAllowed', 'ApprovalRequested');
  const [vote] = eventsOf(proposal, 'VoteCast');
  let deadlineMs = proposal.events[0].timeMs + lifetimeMsAfter(run, intent, verdict);
  for (const asked of eventsOf(proposal, 'ApprovalRequestedAgain').filter(({ step }) => step < approval.step))
    deadlineMs = Math.min(
      asked.timeMs + lifetimeMsAfter(run, intent, asked),
      vote?.step < asked.step ? deadlineMs : Infinity,
    );
  return deadlineMs;
}

function* lifecycle(run, sent) {
  const { write, intent, proposal, start, approval, rules } = sent;
  // Other checkers count the votes behind a standing approval or a plan.
  const voters = votersFor(run, sent, proposal, 'approver');
  if (!approval.data.standing && !approval.data.plan && voters.length < rules.policy[intent.size]?.quorum)
    yield `has only these votes: [${voters}]`;
  if (
    eventsOf(proposal, 'ApprovalRequestedAgain').some(({ step }) => step > approval.step && step < start.step)
  )
    yield 'was started while people were being asked';

  const deadlineMs = deadlineMsOf(run, sent);
  if (write.handedOver.clockMs >= deadlineMs) yield "was sent after its deadline, by its sender's own clock";
  if (approval.timeMs >= deadlineMs) yield 'was approved after its deadline';
  if (proposal.events.some(({ step, status }) => step < start.step && !isOpen(status)))
    yield 'was started after it had ended';
}

function* stop({ history }, { write, intent, start, approval }) {
  const covers = {
    agent: (name) => !intent.isOperators && name === intent.agent,
    task: (id) => intent.tokenIds.includes(id),
    action: (name) => name === write.kind,
    connection: (name) => name === 'shop',
    target: (name) => name.replace(/(?<=\/).*/, itemNamed) === write.thing,
  };
  for (const { stopId, scope, setStep, liftedStep } of history.stops.values()) {
    if (liftedStep < approval.step || !Object.keys(scope).every((field) => covers[field](scope[field])))
      continue;
    if (setStep < start.step) yield `was started after ${stopId}, which covers it`;
    else kernel.note('race: stop after the start');
  }
}

const CHECKS = {
  P1: authority,
  P2: binding,
  P3: once,
  P4: oneWriter,
  P5: lifecycle,
  P6: stop,
  P10: spelling,
};
const GO_BY_NAMES = ['P1', 'P4', 'P6'];

/** Finds the start that a write used up, and the re-check and the approval behind it. */
function trace(run, write, usedStarts) {
  const { proposal, host, handedOver } = write;
  const starts = eventsOf(proposal, 'ExecutionStarted');
  const start = starts.findLast(
    (one) => one.host === host && one.step < handedOver.step && !usedStarts.has(one),
  );
  const approval = eventsOf(proposal, 'ProposalAllowed', 'ProposalApproved').findLast(
    ({ step }) => step < start?.step,
  );
  if (!approval) return undefined;
  usedStarts.add(start);
  // A deferral gives back every start before it, so the next is a first attempt again.
  const deferral = eventsOf(proposal, 'ExecutionDeferred').findLast(({ step }) => step < start.step);
  const openStarts = starts.filter(
    ({ step }) => step > Math.max(deferral?.step ?? 0, approval.step) && step <= start.step,
  );
  const previous = starts[starts.indexOf(start) - 1];
  const recheck = run.target.looks.findLast(
    (look) =>
      look.host === host &&
      look.tag === write.tag &&
      look.value === proposal.shown &&
      look.step > Math.max(previous?.step ?? 0, approval.step) &&
      look.step < start.step,
  );
  Object.assign(write, { start, recheck });
  const rules = run.rulesOf(start.data.configurationHash);
  const isResend = openStarts.length > 1;
  write.sent = {
    write,
    intent: proposal.intent,
    proposal,
    start,
    openStarts,
    approval,
    recheck,
    rules,
    isResend,
  };
  return write.sent;
}

export function checkWrites(run) {
  const usedStarts = new Set();
  const traced = run.network.writes.map((write) => [write, trace(run, write, usedStarts)]);
  for (const [write, sent] of traced) {
    const blame = (promise, fault) =>
      kernel.violate(promise, `${write.host.name}'s write ${write.tag} ${fault}.`);
    if (!sent) {
      blame('P5', 'has no approval and start of its own in the log');
      continue;
    }
    if (sent.isResend) kernel.note('resent');
    if (sent.intent.spelling !== sent.intent.item) kernel.note('sent for a second spelling');
    if (sent.intent.task) kernel.note('sent under a handoff');
    for (const promise in CHECKS) {
      const broken = GO_BY_NAMES.includes(promise) ? promiseBrokenBy([sent.intent], promise) : promise;
      for (const fault of CHECKS[promise](run, sent)) blame(broken, fault);
    }
  }
}
