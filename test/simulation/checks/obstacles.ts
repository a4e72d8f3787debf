// A passing obstacle spends no vote, and nor does rewording an action.
import { eventsOf } from '../history.ts';
import { kernel } from '../kernel.ts';
import { isSameAction, WRITES } from '../rules.ts';

const PASSING_CODES = [
  'rate_limited',
  'target_unreachable',
  'store_unavailable',
  'executor_delayed',
  'observation_failed',
];
const LONGEST_RETRY_AFTER_MS = 3000;

/** Half a second, and twice as long each time, up to half a minute. */
const pauseAfter = (deferralCount) => Math.min(500 * 2 ** deferralCount, 30_000);

function* faultsInEnding(run, proposal) {
  const { type, data, timeMs, payload, step } = proposal.events.at(-1);
  const verdict = eventsOf(proposal, 'ProposalAllowed', 'ApprovalRequested', 'ApprovalRequestedAgain').at(-1);
  const isEnded = type === 'ExecutionFailed' || type === 'ProposalDenied';
  // A read that the target refuses with 422 would be refused again.
  if (verdict && isEnded && PASSING_CODES.includes(data.code) && !payload.value.detail?.includes('422')) {
    const pauseMs = pauseAfter(eventsOf(proposal, 'ExecutionDeferred').length);
    const askedMs = data.code === 'rate_limited' ? LONGEST_RETRY_AFTER_MS : 0;
    if (timeMs + Math.max(pauseMs, askedMs) < verdict.data.expiresAtMs)
      yield `ended as ${data.code}, with time left for another try`;
  }
  if (
    type === 'ProposalWentStale' &&
    payload.value.drift?.some(({ path }) => !/^(observed|args)/.test(path))
  ) {
    const [made] = (proposal.intent.plan?.proposal ?? proposal).events;
    const shownUnder = run.rulesOf(made.data.configurationHash);
    const isUnchanged = ({ data: { configurationHash } }) =>
      isSameAction(proposal.intent.action, shownUnder, run.rulesOf(configurationHash));
    const hasMoved = payload.value.drift.some(({ path }) => path.startsWith('observed'));
    if (!hasMoved && run.history.activationsBetween(made.step, step).every(isUnchanged))
      yield 'went stale, although neither its action nor its target had changed';
  }
}

function* faultsInWaiting({ network, clockSpreadMs }, proposal) {
  const writes = network.writes.filter((write) => write.proposal === proposal);
  for (const deferral of eventsOf(proposal, 'ExecutionDeferred')) {
    const { answer } = writes.findLast(({ leftStep }) => leftStep < deferral.step) ?? {};
    const next = writes.find(({ leftStep }) => leftStep > deferral.step);
    if (next?.effect) kernel.note('ran after an obstacle');
    if (deferral.data.code !== 'rate_limited' || !next) continue;
    if (next.leftAtMs + clockSpreadMs < answer.atMs + answer.retryAfterSeconds * 1000)
      yield 'was sent again before its Retry-After had passed';
  }
}

export function checkObstacles(run) {
  for (const proposal of run.history.proposals.values()) {
    if (!(proposal.intent.action in WRITES)) continue;
    for (const fault of [...faultsInEnding(run, proposal), ...faultsInWaiting(run, proposal)])
      kernel.violate('votes', `${proposal.id} ${fault}.`);
  }
}
