import { STATUSES } from '@countersign/core';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as postgres from '../../packages/search/src/postgres/queries.ts';
import { writeRows } from '../../packages/search/src/postgres/rows.ts';
import * as sqlite from '../../packages/search/src/sqlite/proposal-query.ts';
import { SEARCH_SCHEMA } from '../../packages/search/src/sqlite/schema.ts';
import { statisticsOf } from '../../packages/search/src/sqlite/statistics.ts';
import { describeOnPostgres, newLog, openStore } from './harness.ts';

const oneOf = (...values) => fc.constantFrom(...values);
const [name, timeMs] = [oneOf('kim', 'KIM', 'lee'), fc.nat(9)];
const agent = oneOf('bot', 'other');
const status = fc.oneof(fc.constant('pending'), oneOf(...STATUSES));
const WORDS = ['Zoë', "50%_'\\", '{"a",b}', '$1 ?', 'countersign.events', 'NULL'];

const proposal = fc.record({
  status,
  ...{ proposedAtMs: timeMs, updatedAtMs: timeMs, expiresAtMs: timeMs },
  approval: oneOf(undefined, { timeMs: 12 }),
  requirements: fc.subarray([
    { role: 'finance', byRequester: false },
    { role: null, byRequester: true },
  ]),
  votes: fc.array(fc.record({ voter: fc.record({ name, tokenId: oneOf('old', 'new') }) }), { maxLength: 1 }),
  facts: fc.record({
    agent,
    action: oneOf('refund', null),
    effect: oneOf('read', 'irreversible', null),
    configurationHash: oneOf('a', 'b'),
  }),
  details: fc.option(
    fc.record({
      review: fc.record({
        summary: fc.subarray([...WORDS, '\0', '\uD800']).map((words) => words.join(' ')),
        targets: fc.subarray(['order/1', 'Order/2/note', ...WORDS], { maxLength: 2 }),
        agent: fc.record({ owner: fc.constant(null), onBehalfOf: name }),
        editors: fc.constant([]),
      }),
    }),
    { nil: undefined },
  ),
});

const FILTERS = {
  statuses: fc.array(status, { maxLength: 2 }),
  agent,
  target: oneOf('order/1', 'order/*', 'order/**', '**', ...WORDS),
  sinceMs: timeMs,
  untilMs: timeMs,
  exceptEffect: fc.constant('read'),
  text: oneOf('ZOË', 'refund', '%', '_', ...WORDS),
  asking: fc.record({
    name,
    roles: fc.subarray(['finance']),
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
        await pagesOf((one) => sqlite.queryProposals(file, one), paged),
        sqlite.countProposals(file, given),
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
      { agent: 'bot', sinceMs: 2, untilMs: 8 },
    ]) {
      const effects = await postgres.queryEffects(query, { ...incident, action: null });
      expect(effects.sort()).toEqual(sqlite.queryEffects(file, { ...incident, action: null }).sort());
    }
    expect(await postgres.statisticsOf(query, 1, 3)).toEqual(
      await statisticsOf(async (ask) => ask(file), 1, 3),
    );
  });
});
