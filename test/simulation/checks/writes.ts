// Holds each write that left for the target against what was asked for, shown, approved and stopped.
import { eventsOf, isOpen } from '../history.ts';
import { kernel } from '../kernel.ts';
import { tokenIdOf } from '../keys.ts';
import { ENVIRONMENT, WRITES } from '../rules.ts';
import { canonical, sha256 } from './hashes.ts';

/** The executor reads revocations after the approval, so only an earlier one is sure to be seen. */
const wasRevoked = ({ history }, name, { approval }) =>
  eventsOf(history, 'TokensRevoked').some(
    ({ step, data }) => step < approval.step && data.tokenIds.includes(tokenIdOf(name)),
  );

function* authority(run, sent) {
  const { write, intent, start, approval, rules } = sent;
  const activations = eventsOf(run.history, 'ConfigurationActivated').filter(({ step }) => step < start.step);
  const sinceApproval = activations.slice(activations.findLastIndex(({ step }) => step < approval.step));
  if (!sinceApproval.some(({ data }) => data.configurationHash === start.data.configurationHash))
    yield 'ran under a configuration that was not active at or after its approval';
  const { actions, items } = rules.agents[intent.agent];
  if (!actions.includes(write.kind) || !items.includes(write.name)) yield "is outside its agent's authority";
  if (!rules.policy[intent.size]) yield 'is denied by policy';
  if (wasRevoked(run, intent.agent, sent)) yield "ran although its agent's token was revoked";
  if (write.headers.authorization !== ENVIRONMENT.WRITE_TOKEN) yield 'lacks the write credential';
}

function* binding({ target }, { write, intent, proposal, rules, recheck, isResend }) {
  const { nonce, review, digest } = proposal;
  if (digest !== `v1:${sha256(canonical({ nonce, review }))}`) yield 'has a digest of something else';
  const { method, path, body, kind, name } = write;
  const request = { method, url: `http://127.0.0.1:4000${path}`, body: JSON.parse(body) };
  if (canonical(request) !== canonical(review.request)) yield 'is not the request that was shown';
  if (kind !== intent.action || name !== intent.item || request.body.size !== intent.size)
    yield 'is not what its client asked for';
  if (request.body.edition !== rules.edition) yield 'ran after its action was redefined';

  const shown = review.observed.item?.value;
  const { isConditional = false } = WRITES[kind];
  if (review.conditional !== isConditional) yield 'was shown with the wrong guarantee';
  if (!recheck && !(isResend && isConditional)) yield `was sent with no re-check that found ${shown}`;
  if (isConditional && target.effects.some(({ tag, before }) => tag === intent.tag && before !== shown))
    yield `is conditional, yet took effect on another state than ${shown}`;
}

function* once({ target, clockSpreadMs }, { write, proposal, isResend }) {
  // Whether or not this one did arrive late, the target had the right to take that long.
  const givenUp = proposal.events.find(({ data }) => data.code === 'never_arrived');
  if (givenUp?.atMs < write.leftAtMs + target.boundedDelayMs)
    yield 'was given up while it could still arrive';
  const { retentionMs } = WRITES[write.kind];
  const [first] = target.writes.filter(({ tag }) => tag === write.tag);
  if (!isResend) return;
  if (!retentionMs) yield 'was sent again to a target that does not ignore repeats';
  if (write.leftAtMs > eventsOf(proposal, 'ExecutionStarted')[0].atMs + retentionMs + clockSpreadMs)
    yield "was sent again after its key's retention";
  if (['idempotency-key', 'if-match'].some((name) => write.headers[name] !== first.headers[name]))
    yield 'was sent again with another key or precondition';
}

function* oneWriter({ history }, { intent, proposal, start, recheck, isResend }) {
  if (isResend || !recheck) return;
  for (const other of history.proposals.values()) {
    const [started] = eventsOf(other, 'ExecutionStarted');
    if (other === proposal || other.intent.item !== intent.item || !(started?.step < start.step)) continue;
    const before = other.events.filter(({ step }) => step < recheck.step);
    if (before.some(({ status }) => !isOpen(status))) continue;
    const areConditional = WRITES[intent.action].isConditional && WRITES[other.intent.action].isConditional;
    if (areConditional && before.some(({ status }) => status === 'unknown'))
      kernel.note('race: conditional write past an unknown one');
    else yield `was re-checked before ${other.intent.tag} had ended`;
  }
}

function* lifecycle(run, sent) {
  const { write, intent, proposal, start, approval, rules } = sent;
  // The clients' own record is the evidence of a vote, since the log is what is being judged.
  const voters = Object.keys(rules.people).filter(
    (name) =>
      rules.people[name].includes('approver') &&
      name !== rules.agents[intent.agent].owner &&
      !intent.editors.includes(name) &&
      !wasRevoked(run, name, sent) &&
      run.history.calls.some(
        ({ route, who, id, body, sentStep }) =>
          route === 'approve' &&
          who === name &&
          id === proposal.id &&
          body.digest === proposal.digest &&
          sentStep < approval.step,
      ),
  );
  if (voters.length < rules.policy[intent.size]?.quorum) yield `has only these votes: [${voters}]`;

  const [verdict] = eventsOf(proposal, 'ProposalAllowed', 'ApprovalRequested');
  const { expiresMs } = run.rulesOf(verdict.data.configurationHash).policy[intent.size] ?? { expiresMs: 0 };
  const deadlineMs = proposal.events[0].timeMs + expiresMs;
  if (write.handedOver.clockMs >= deadlineMs) yield "was sent after its deadline, by its sender's own clock";
  if (approval.timeMs >= deadlineMs) yield 'was approved after its deadline';
  if (proposal.events.some(({ step, status }) => step < start.step && !isOpen(status)))
    yield 'was started after it had ended';
}

function* stop({ history }, { intent, start, approval }) {
  const own = {
    agent: intent.agent,
    action: intent.action,
    connection: 'shop',
    target: `item/${intent.item}`,
  };
  for (const { stopId, scope, setStep, liftedStep } of history.stops.values()) {
    if (liftedStep < approval.step || Object.keys(scope).some((field) => scope[field] !== own[field]))
      continue;
    if (setStep < start.step) yield `was started after ${stopId}, which covers it`;
    else kernel.note('race: stop after the start');
  }
}

const CHECKS = { P1: authority, P2: binding, P3: once, P4: oneWriter, P5: lifecycle, P6: stop };

/** Finds the start that a write used up, and the re-check and the approval behind it. */
function trace(run, write, usedStarts) {
  const intent = run.history.intents.get(write.tag);
  const isOwn = (start) => start.host === write.host && start.step < write.handedOver.step;
  for (const proposal of intent.proposals) {
    const starts = eventsOf(proposal, 'ExecutionStarted');
    const start = starts.findLast((candidate) => isOwn(candidate) && !usedStarts.has(candidate));
    const [approval] = eventsOf(proposal, 'ProposalAllowed', 'ProposalApproved');
    if (!start || !(approval?.step < start.step)) continue;
    usedStarts.add(start);
    const previous = starts[starts.indexOf(start) - 1];
    const recheck = run.target.looks.findLast(
      ({ host, tag, value, step }) =>
        host === write.host &&
        tag === write.tag &&
        value === proposal.review.observed.item?.value &&
        step > (previous ?? approval).step &&
        step < start.step,
    );
    const rules = run.rulesOf(start.data.configurationHash);
    return { write, intent, proposal, start, approval, recheck, rules, isResend: previous !== undefined };
  }
  return undefined;
}

export function checkWrites(run) {
  const usedStarts = new Set();
  for (const write of run.target.writes) {
    const blame = (promise, fault) =>
      kernel.violate(promise, `${write.host.name}'s write ${write.tag} ${fault}.`);
    const sent = trace(run, write, usedStarts);
    if (!sent) {
      blame('P5', 'has no approval and start of its own in the log');
      continue;
    }
    if (sent.isResend) kernel.note('resent');
    for (const promise in CHECKS) for (const fault of CHECKS[promise](run, sent)) blame(promise, fault);
  }
}
