import { STATUSES } from '@countersign/core';
import { migrate } from '@countersign/store';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as postgres from '../../packages/search/src/postgres/queries.ts';
import { writeRows } from '../../packages/search/src/postgres/rows.ts';
import * as sqlite from '../../packages/search/src/sqlite/proposal-query.ts';
import * as scanning from '../../packages/search/src/sqlite/scanning.ts';
import { SEARCH_SCHEMA } from '../../packages/search/src/sqlite/schema.ts';
import { statisticsOf } from '../../packages/search/src/sqlite/statistics.ts';
import { SEARCH_TABLES } from '../../packages/search/src/postgres/tables.ts';
import { describeOnPostgres, newLog, openStore } from './harness.ts';

const oneOf = (...values) => fc.constantFrom(...values);
const [name, timeMs] = [oneOf('kim', 'KIM', 'lee'), fc.nat(9)];
const agent = oneOf('bot', 'other');
const status = fc.oneof(oneOf('pending', 'pending', 'executed', 'unknown'), oneOf(...STATUSES));
const WORDS = ['Zoë', "50%_'\\", '{"a",b}', '$1 ?', 'countersign.events', 'NULL', '#1172', '東京'];

const proposal = fc.record({
  status,
  ...{ proposedAtMs: timeMs, updatedAtMs: timeMs, expiresAtMs: timeMs },
  approval: fc.option(
    fc.record({
      by: fc.record({
        kind: oneOf('people', 'policy', 'standing', 'plan'),
        id: fc.constant('p'),
        names: fc.constant(['lee']),
      }),
      timeMs: fc.constant(12),
    }),
    { nil: undefined },
  ),
  withinBudgets: oneOf(undefined, [{ quorum: 1 }]),
  endedByName: oneOf(undefined, 'oncall', 'a\0\uD800'),
  requirements: fc.subarray([
    { role: 'finance', quorum: 2, byRequester: false },
    { role: null, quorum: 1, byRequester: true },
  ]),
  votes: fc.array(
    fc.record({ voter: fc.record({ name, tokenId: oneOf('old', 'new'), handoffId: fc.constant(null) }) }),
    { maxLength: 2 },
  ),
  facts: fc.record({
    agent,
    action: oneOf('refund', null),
    effect: oneOf('read', 'irreversible', null),
    tokenIds: fc.constant([]),
    plan: oneOf(undefined, undefined, { actions: ['note', null, 'note'] }),
    step: oneOf(undefined, { planId: 'p' }),
    configurationHash: oneOf('a', 'b'),
  }),
  details: fc.option(
    fc.record({
      action: fc.constant('repay'),
      review: fc.record({
        args: fc.constant({ order: 1172 }),
        summary: fc.subarray([...WORDS, '\0', '\uD800']).map((words) => words.join(' ')),
        targets: fc.subarray(['order/1', 'Order/2/note', ...WORDS], { maxLength: 2 }),
        agent: fc.record({ owner: fc.constant(null), onBehalfOf: name }),
        editors: fc.subarray(['ed']),
      }),
    }),
    { nil: undefined },
  ),
});

const FILTERS = {
  statuses: fc.array(status, { maxLength: 2 }),
  agent,
  target: oneOf('order/1', 'order/*', 'order/**', '**', ...WORDS),
  action: oneOf('refund', 'note'),
  exceptSteps: fc.constant(true),
  besideUnknown: fc.constant(true),
  exceptIds: fc.subarray(['1-1', '2-1']),
  sinceMs: timeMs,
  untilMs: timeMs,
  exceptEffect: fc.constant('read'),
  text: oneOf('ZOË', 'refund', '%', '_', 'refund 1172', ...WORDS),
  inTarget: oneOf('1', 'order', 'note'),
  person: oneOf('kim', 'oncall', 'ed', 'a\0\uD800'),
  decider: oneOf('person', 'policy'),
  decidedSinceMs: timeMs,
  asking: fc.record({
    name,
    roles: fc.subarray(['finance']),
    rolesOf: oneOf(
      () => ['finance'],
      () => undefined,
    ),
    tokens: oneOf({ revoked: new Set() }, { revoked: new Set(['old']) }),
  }),
  waitingUnderOtherThan: fc.constant('a'),
  order: fc.constant('expiring'),
};
const filter = fc
  .subarray(Object.keys(FILTERS), { maxLength: 3 })
  .chain((names) => fc.record(Object.fromEntries(names.map((one) => [one, FILTERS[one]]))));

async function pagesOf(find, query) {
  const pages = [await find(query)];
  while (pages.at(-1).next) pages.push(await find({ ...query, cursor: pages.at(-1).next }));
  return pages.map(({ ids, next }) => ({ ids, next }));
}

describeOnPostgres('the index in PostgreSQL', () => {
  test("answers as SQLite's does, whatever the text and in whatever order revisions are written", async () => {
    const { server } = await openStore((await newLog()).url);
    const query = (sql, values) => server.query(sql, values);
    const file = SEARCH_SCHEMA.prepare(new Database(':memory:').exec(SEARCH_SCHEMA.reset));
    const ask = async (question) => question(file);
    const samples = fc.sample(proposal, { seed: 1, numRuns: 180 });
    for (const [round, revision] of [1, 2, 0].entries()) {
      const operations = samples.slice(round * 60, round * 60 + 60).map((sample, index) => ({
        revision,
        operation: [
          {
            ...sample,
            id: `${index}-1`,
            proposedAtMs: samples[index].proposedAtMs,
            facts: samples[index].facts,
          },
        ],
      }));
      await writeRows(query, operations);
      for (const { operation } of operations) file.write(operation, revision);
    }

    let matchCount = 0;
    for (const given of fc.sample(filter, { seed: 1, numRuns: 150 })) {
      const paged = { ...given, limit: 7 };
      const expected = [
        await pagesOf((one) => scanning.queryProposals(ask, one), paged),
        await scanning.countProposals(ask, given),
      ];
      const found = [
        await pagesOf((one) => postgres.queryProposals(query, one), paged),
        await postgres.countProposals(query, { ...given, order: undefined }),
      ];
      expect(found, JSON.stringify(given)).toEqual(expected);
      matchCount += Number(expected[1] > 0);
    }
    expect(matchCount).toBeGreaterThan(90);

    for (const incident of [
      { agent: null, sinceMs: null, untilMs: null },
      { agent: null, action: 'note', sinceMs: null, untilMs: null },
      { agent: 'bot', sinceMs: 2, untilMs: 8 },
    ]) {
      const effects = await postgres.queryEffects(query, { action: null, ...incident });
      expect(effects.sort()).toEqual(sqlite.queryEffects(file, { action: null, ...incident }).sort());
    }
    const period = { sinceMs: 1, stepMs: 3, steps: 2 };
    const statistics = await statisticsOf(ask, period);
    expect(await postgres.statisticsOf(query, period)).toEqual(statistics);
    expect(Object.values(statistics.votesSpared).some(Boolean)).toBe(true);
    expect(await postgres.queryNames(query)).toEqual(sqlite.queryNames(file));
  });

  test('keeps no private text of a proposal that was erased', async () => {
    const { server } = await openStore((await newLog()).url);
    const query = (sql, values) => server.query(sql, values);
    const write = (revision, written) => writeRows(query, [{ revision, operation: [written] }]);
    const kept = async () => String(await query('SELECT p::text FROM countersign.search_proposals p'));
    const review = {
      ...{ args: { note: 'secret' }, targets: ['order/secret'], editors: ['secret'] },
      agent: { owner: null, onBehalfOf: 'secret' },
    };
    const [sample] = fc.sample(proposal, { seed: 1, numRuns: 1 });
    const waiting = { ...sample, id: 'a-1', status: 'pending', details: { action: 'secret', review } };
    await write(1, waiting);
    expect(await kept()).toContain('secret');
    await write(2, { ...waiting, status: 'expired', details: undefined, erased: 'all' });
    expect(await kept()).not.toContain('secret');
  });

  test('is emptied when its words change form, so that it is filled again from the log', async () => {
    const { server } = await openStore((await newLog()).urlFor('owner'));
    await server.query(`
      DROP TABLE countersign.search_proposals, countersign.search_coverage;
      DELETE FROM countersign.migrations WHERE tables = 'search'`);
    await migrate(server, { ...SEARCH_TABLES, migrations: SEARCH_TABLES.migrations.slice(0, 1) });
    await server.query(`
      INSERT INTO countersign.search_proposals (id, revision, status, agent, proposed_at_ms, updated_at_ms, buckets, targets, words)
      VALUES ('a-1', 0, 'executed', 'bot', 1, 1, '{}', '{}', 'old words');
      UPDATE countersign.search_coverage SET coverage = '{"position":"9","gaps":[]}'`);
    await migrate(server, SEARCH_TABLES);
    expect(await server.query('SELECT id FROM countersign.search_proposals')).toEqual([]);
    expect(await server.query('SELECT * FROM countersign.search_coverage')).toEqual([
      [expect.toSatisfy((generation) => generation > 0), '{"gaps":[]}'],
    ]);
  });
});
