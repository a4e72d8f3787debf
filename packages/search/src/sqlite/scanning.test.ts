import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { registerQueryFunctions } from './proposal-query.ts';
import { countProposals, queryProposals } from './scanning.ts';
import { SEARCH_SCHEMA } from './schema.ts';

test('a search for words reads a few thousand rows at a time, and finds each match once, newest first', async () => {
  const db = new Database(':memory:').exec(SEARCH_SCHEMA.reset).exec(`
    WITH RECURSIVE numbers (n) AS (SELECT 10000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 25999)
    INSERT INTO proposals (id, revision, status, agent, proposed_at_ms, updated_at_ms, public_words)
    SELECT n, 0, 'executed', 'bot', n / 7, 0, iif(n % 500, ' other ', ' wanted ') FROM numbers`);
  let questionCount = 0;
  const ask = async (question) => (questionCount++, question(db));
  const wanted = Array.from({ length: 32 }, (_, index) => String(25_500 - index * 500));

  expect(await countProposals(ask, { text: 'wanted' })).toBe(32);
  expect(questionCount).toBe(16);
  expect(await countProposals(ask, { text: 'wanted', sinceMs: 1500, untilMs: 3000 })).toBe(22);

  const pages = [await queryProposals(ask, { text: 'wanted', limit: 13 })];
  while (pages.at(-1).next)
    pages.push(await queryProposals(ask, { text: 'wanted', limit: 13, cursor: pages.at(-1).next }));
  expect(pages.map(({ ids }) => ids)).toEqual([wanted.slice(0, 13), wanted.slice(13, 26), wanted.slice(26)]);
});

test('the writes in flight under a pattern are found by their status, without reading the history', async () => {
  const db = new Database(':memory:').exec(SEARCH_SCHEMA.reset);
  registerQueryFunctions(db);
  const plans = [];
  const prepare = (source) => ({
    all: (...values) => (plans.push(db.prepare(`EXPLAIN QUERY PLAN ${source}`).all(...values)[0].detail), []),
  });
  const query = { statuses: ['executing', 'unknown'], target: '**/order/1', limit: 500 };
  await queryProposals(async (question) => question({ prepare }), query);
  expect(plans).toEqual([expect.stringContaining('proposals_by_status (status=?)')]);
});
