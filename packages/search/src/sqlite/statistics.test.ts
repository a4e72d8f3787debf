import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { SEARCH_SCHEMA } from './schema.ts';
import { statisticsOf } from './statistics.ts';

const indexOf = (rows) =>
  new Database(':memory:').exec(SEARCH_SCHEMA.reset).exec(`
    WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 6999),
      given (id, effect, proposed_at_ms, decider, decided_at_ms) AS (${rows})
    INSERT INTO proposals (id, effect, proposed_at_ms, decider, decided_at_ms, revision, status, agent, updated_at_ms, public_words)
    SELECT *, 0, 'executed', 'bot', 0, '' FROM given`);
const NONE_SPARED = { plans: 0, standingApprovals: 0, limits: 0 };
const PERIOD = { sinceMs: 100, stepMs: 500, steps: 2 };

test('a long period is counted in parts, and proposals of one millisecond are counted once each', async () => {
  const db = indexOf("SELECT n, NULL, n / 7, iif(n % 3000, 'policy', 'person'), n / 7 + 1 FROM numbers");
  let questionCount = 0;
  const ask = async (question) => (questionCount++, question(db));
  expect(await statisticsOf(ask, PERIOD)).toEqual({
    outcomes: [
      { slot: 0, status: 'executed', count: 3500 },
      { slot: 1, status: 'executed', count: 2800 },
    ],
    decidedByPolicy: 6305,
    decisionTimesMs: [1, 1],
    votesSpared: NONE_SPARED,
  });
  expect(questionCount).toBe(18);
});

test('a decision counts when it was made, an outcome when it was proposed, and a read never', async () => {
  const db = indexOf(`VALUES
    ('old', NULL, 10, 'person', 99), ('decided late', NULL, 10, 'person', 100), ('first', NULL, 100, NULL, NULL),
    ('from a clock that is ahead', NULL, 1200, 'policy', 1200), ('read', 'read', 200, 'policy', 200)`);
  expect(await statisticsOf(async (question) => question(db), PERIOD)).toEqual({
    outcomes: [0, 1].map((slot) => ({ slot, status: 'executed', count: 1 })),
    decidedByPolicy: 1,
    decisionTimesMs: [90],
    votesSpared: NONE_SPARED,
  });
});

test("a plan's votes are taken off once, though its steps are read in different parts", async () => {
  const db = indexOf('SELECT n, NULL, n + 100, NULL, NULL FROM numbers').exec(`
    UPDATE proposals SET spared_by = 'plans', needed_votes = 1, plan_votes = 1, plan_id = id % 1000`);
  const { outcomes, votesSpared } = await statisticsOf(async (question) => question(db), PERIOD);
  expect([outcomes, votesSpared]).toEqual([[], { ...NONE_SPARED, plans: 6000 }]);
});
