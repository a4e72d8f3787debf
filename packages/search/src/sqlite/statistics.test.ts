import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { SEARCH_SCHEMA } from './schema.ts';
import { statisticsOf } from './statistics.ts';

test('a long period is counted in parts, and proposals of one millisecond are counted once each', async () => {
  const db = new Database(':memory:').exec(SEARCH_SCHEMA.reset).exec(`
    WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 6999)
    INSERT INTO proposals (id, revision, status, agent, proposed_at_ms, updated_at_ms, decider, decided_at_ms, public_words)
    SELECT n, 0, 'executed', 'bot', n / 7, 0, iif(n % 3000, 'policy', 'person'), 1000, '' FROM numbers`);
  let partCount = 0;
  const ask = async (question) => (partCount++, question(db));
  expect(await statisticsOf(ask, 100, 500)).toEqual({
    outcomes: [
      { slot: 0, status: 'executed', count: 3500 },
      { slot: 1, status: 'executed', count: 2800 },
    ],
    decidedByPolicy: 6298,
    decisionTimesMs: [143, 572],
  });
  expect(partCount).toBe(4);
});
