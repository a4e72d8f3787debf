import { beforeAll, describe, expect, test } from 'vitest';
import { describeStoreContract } from '../../packages/store/src/store.contract.ts';
import { AIM_PERIOD, firstSeedAimedAt } from './aims.ts';
import { loadSimulator } from './bundle.js';
import { FAULTS } from './faults.ts';
import { MUTATIONS } from './mutations.js';
import { runSeeds } from './seeds.js';
import { connectStore, ModelLog } from './store.ts';

const SEED_COUNT = 400;
/** A mutation's run ends at the first seed that catches it, which is far sooner. */
const MAX_MUTATION_SEEDS = 3000;

const ENDINGS = 'executed failed unknown denied rejected expired cancelled superseded stale stopped';
const CODES = [
  'unknown_tool out_of_scope invalid_arguments policy_denied limit_exceeded target_unresolved',
  'accepted verify_failed doubtful_refusal never_arrived resolved late_effect target_refused target_changed',
  'rate_limited target_unreachable observation_failed store_unavailable executor_delayed',
].join(' ');
const REFUSALS =
  'self_approval forbidden digest_mismatch key_conflict duplicate configuration_inactive handoff_widens';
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
    'propose approve reject cancel revise resolve stop resume undo handOff mcp getProposal',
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
  ...['replayed', 'resent', 'views deleted', 'probed'],
];

// One bundle serves for the seeds and the mutations, since each new one takes seconds to warm up.
let simulate;
beforeAll(async () => {
  simulate = await loadSimulator(MUTATIONS);
});

describe(`over ${SEED_COUNT} seeds`, () => {
  let totals;
  beforeAll(async () => {
    totals = await runSeeds(simulate, { from: 1, count: SEED_COUNT });
  });

  const isOfP1ToP7OrProgress = ({ promise }) => /^(P[1-7]|progress|errors)$/.test(promise);
  const failuresWith = (isMeant) => totals.failures.filter(({ violations }) => violations.some(isMeant));

  test('P1 to P7 hold, and all work ends once faults stop', () => {
    expect(totals.seeds).toBe(SEED_COUNT);
    expect(failuresWith(isOfP1ToP7OrProgress)).toEqual([]);
  });

  test('P9 and P10 hold, and so do the rules on repeats, undo, keys and votes', () => {
    expect(failuresWith((violation) => !isOfP1ToP7OrProgress(violation))).toEqual([]);
  });

  test('every fault, ending, refusal and race is reached', () => {
    expect(MUST_BE_REACHED.filter((name) => !totals.counts[name])).toEqual([]);
  });

  test('a seed gives the same trace whatever ran before it, with or without the switches, and another seed gives another', async () => {
    const traceOf = async (simulator, seed) => {
      const lines = [];
      await runSeeds(simulator, { from: seed, count: 1, trace: (line) => lines.push(line) });
      return lines.join('\n');
    };
    const fresh = await loadSimulator();
    const traces = new Set();
    for (let seed = AIM_PERIOD; seed > 0; seed--) {
      const trace = await traceOf(fresh, seed);
      expect(await traceOf(simulate, seed)).toBe(trace);
      traces.add(trace);
    }
    expect(traces.size).toBe(AIM_PERIOD);
  });
});

describe('the checkers can fail', () => {
  for (const [name, { promise, aim }] of Object.entries(MUTATIONS)) {
    test(`without the check "${name}", the checker of ${promise} objects`, async () => {
      const isCaught = ({ violations }) => violations.some((violation) => violation.promise === promise);
      const { failures } = await runSeeds(simulate, {
        from: aim ? firstSeedAimedAt(aim) : 1,
        stride: aim ? AIM_PERIOD : 1,
        count: MAX_MUTATION_SEEDS,
        without: name,
        onFailure: isCaught,
      });
      expect(failures.some(isCaught)).toBe(true);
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
