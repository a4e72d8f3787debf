import { beforeAll, describe, expect, test } from 'vitest';
import { describeStoreContract } from '../../packages/store/src/store.contract.ts';
import { AIM_PERIOD } from './aims.ts';
import { loadSimulator } from './bundle.js';
import CATCHING_SEEDS from './catching-seeds.json' with { type: 'json' };
import { findCatchingSeed } from './catching.ts';
import { FAULTS } from './faults.ts';
import { MUTATIONS } from './mutations.js';
import { runSeeds } from './seeds.js';
import { connectStore, ModelLog } from './store.ts';

const SEED_COUNT = 400;
/** Only about one seed in a thousand withdraws a cancelled call. If the source shifts the runs, find another that does. */
const RARE_SEED = 1246;
/** The last ones, which have the most behind them. Every aim is among them. */
const TRACED_SEEDS = Array.from({ length: AIM_PERIOD }, (_, index) => SEED_COUNT - AIM_PERIOD + 1 + index);

const ENDINGS = 'executed failed unknown denied rejected expired cancelled superseded stale stopped';
const CODES = [
  'unknown_tool out_of_scope invalid_arguments policy_denied limit_exceeded target_unresolved',
  'accepted verify_failed doubtful_refusal never_arrived resolved late_effect target_refused target_changed',
  'rate_limited target_unreachable observation_failed store_unavailable executor_delayed',
  'not_performed agent_silent agent_unsure',
].join(' ');
const REFUSALS =
  'self_approval forbidden digest_mismatch key_conflict duplicate configuration_inactive handoff_widens already_started';
const each = (prefix, words) => words.split(' ').map((word) => `${prefix}: ${word}`);

const MUST_BE_REACHED = [
  ...FAULTS.map((name) => `fault: ${name}`),
  ...each('reconfigured', 'reworded redefined defaulted tightened rebound removed'),
  ...each('ended', ENDINGS),
  ...each('code', CODES),
  ...each('refused', REFUSALS),
  ...each('forged', 'message ProposalAllowed ProposalApproved token handoff'),
  ...each(
    'answered',
    'propose approve reject cancel revise resolve stop resume undo handOff mcp getProposal start finish',
  ),
  ...['claim lost', 'append lost', 'stop after the start'].map((race) => `race: ${race}`),
  ...['effect', 'repeat ignored', 'condition failed', 'done already'].map((what) => `target: ${what}`),
  ...[202, 404, 405, 412, 429].map((status) => `target: answered ${status}`),
  ...[
    'joined an executed write',
    'run again on purpose',
    'run after a later write',
    'a cancelled call was withdrawn',
  ].map((what) => `repeat: ${what}`),
  ...['shape: all-in-one servers', 'shape: separate services', 'clocks within 16000 ms'],
  ...['KeysRetired', 'CallCancelled', 'forged: with a retired key', 'forgery refused'],
  ...['void: appended by a process that was held up', 'void: passed over'],
  ...['sent for a second spelling', 'sent under a handoff', 'ran after an obstacle', 'undone'],
  ...['agent: told again under its claim', 'StartRequestEnded: caller_left'],
  ...each('ApprovalRequestedAgain', 'limit standing'),
  ...['budget: ran unasked', 'budget: ran by a vote', 'standing: used', 'StandingEnded: withdrawn'],
  ...each('plan ended', 'executed partial failed denied'),
  'plan: a step met what an earlier one left',
  ...['replayed', 'resent', 'views deleted', 'probed'],
];

/** The same simulator, which also puts the traces of those seeds into a map. */
const tracing = (simulator, traces) => (seed) => {
  const trace = (line) => traces.set(seed, `${traces.get(seed) ?? ''}${line}\n`);
  return simulator(seed, TRACED_SEEDS.includes(seed) ? { trace } : {});
};

// One bundle serves for the seeds and the mutations, since each new one takes seconds to warm up.
let simulate;
beforeAll(async () => {
  simulate = await loadSimulator(MUTATIONS);
});

describe(`over ${SEED_COUNT} seeds`, () => {
  const traces = new Map();
  let totals;
  beforeAll(async () => {
    totals = await runSeeds(tracing(simulate, traces), { from: 1, count: SEED_COUNT });
  });

  const isOfP1ToP7OrProgress = ({ promise }) => /^(P[1-7]|progress|errors)$/.test(promise);
  const failuresWith = (isMeant) => totals.failures.filter(({ violations }) => violations.some(isMeant));

  test('P1 to P7 hold, and all work ends once faults stop', () => {
    expect(totals.seeds).toBe(SEED_COUNT);
    expect(failuresWith(isOfP1ToP7OrProgress)).toEqual([]);
  });

  test('P9 and P10 hold, and so do the rules on repeats, undo, keys, votes, starts, budgets, standing approvals and plans', () => {
    expect(failuresWith((violation) => !isOfP1ToP7OrProgress(violation))).toEqual([]);
  });

  test('every fault, ending, refusal and race is reached', async () => {
    const rare = await runSeeds(simulate, { from: RARE_SEED, count: 1 });
    expect(rare.failures).toEqual([]);
    expect(MUST_BE_REACHED.filter((name) => !totals.counts[name] && !rare.counts[name])).toEqual([]);
  });

  test('a seed gives the same trace whatever ran before it, with or without the switches, and another seed gives another', async () => {
    const [fresh, freshTraces] = [await loadSimulator(), new Map()];
    for (const seed of TRACED_SEEDS.toReversed()) {
      await runSeeds(tracing(fresh, freshTraces), { from: seed, count: 1 });
      expect(traces.get(seed)).toBe(freshTraces.get(seed));
    }
    expect(new Set(freshTraces.values()).size).toBe(AIM_PERIOD);
  });
});

describe('the checkers can fail', () => {
  for (const [name, { promise }] of Object.entries(MUTATIONS)) {
    test(`without the check "${name}", the checker of ${promise} objects`, async () => {
      expect(await findCatchingSeed(simulate, name, CATCHING_SEEDS[name])).toBeGreaterThan(0);
    });
  }

  test('a mutation whose text has left the source is an error', async () => {
    const edits = [['packages/core/src/log/event.ts', 'no such text', '']];
    await expect(loadSimulator({ moved: { edits } })).rejects.toThrow('it is there 0 times');
  });
});

const log = new ModelLog();
const faultless = {
  read: async (work) => work(),
  append: async (_, work) => work(),
  notify: (wake) => wake(),
};
describeStoreContract('the model store', () => connectStore(log, faultless));
