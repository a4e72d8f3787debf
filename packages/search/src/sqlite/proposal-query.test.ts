import { InputError } from '@countersign/core';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeCursor, encodeCursor, pageOf } from '../paging.ts';
import { firstMatches } from './proposal-query.ts';

const queryProposals = (db, query) => pageOf(firstMatches(db, query), query.limit);

const SEEDED = { seed: 1, numRuns: 300 };
const id = fc.stringMatching(/^[0-9a-f]{24}-[1-9][0-9]{0,5}$/);
const timeMs = fc.integer({ min: 0, max: 10 ** 15 - 1 });

test('a cursor needs no escaping in a URL, and gives back its time and id', () => {
  const readsBack = (timeMs, id) => {
    const cursor = encodeCursor(timeMs, id);
    expect(encodeURIComponent(cursor)).toBe(cursor);
    expect(decodeCursor(cursor)).toEqual([timeMs, id]);
  };
  fc.assert(fc.property(timeMs, id, readsBack), SEEDED);
});

test('a damaged cursor is refused as bad input, or names some time and id', () => {
  const isSound = (timeMs, id, place, patch) => {
    const whole = encodeCursor(timeMs, id);
    let decoded;
    try {
      decoded = decodeCursor(
        whole.slice(0, place % whole.length) + patch + whole.slice((place % whole.length) + 1),
      );
    } catch (error) {
      return void expect(error).toBeInstanceOf(InputError);
    }
    expect(decoded).toEqual([expect.toSatisfy(Number.isSafeInteger), expect.stringMatching(/^[0-9a-f-]+$/)]);
  };
  fc.assert(fc.property(timeMs, id, fc.nat(), fc.string({ unit: 'binary-ascii' }), isSound), SEEDED);
});

test('following cursors gives each proposal once and in order, whatever ties and page size', () => {
  const db = new Database(':memory:').exec('CREATE TABLE proposals (id, proposed_at_ms, expires_at_ms)');
  const rows = fc.uniqueArray(fc.tuple(fc.nat(3), id), { selector: ([, id]) => id });
  const pagesThrough = (rows, limit, order) => {
    db.exec('DELETE FROM proposals');
    for (const [timeMs, id] of rows)
      db.prepare('INSERT INTO proposals VALUES (?, ?, ?)').run(id, timeMs, timeMs);
    const pages = [queryProposals(db, { limit, order })];
    while (pages.at(-1).next && pages.length <= rows.length)
      pages.push(queryProposals(db, { limit, order, cursor: pages.at(-1).next }));
    const oldestFirst = rows.toSorted().map(([, id]) => id);
    expect(pages.flatMap(({ ids }) => ids)).toEqual(order === 'newest' ? oldestFirst.reverse() : oldestFirst);
  };
  const order = fc.constantFrom('newest', 'expiring');
  fc.assert(fc.property(rows, fc.integer({ min: 1, max: 4 }), order, pagesThrough), {
    ...SEEDED,
    numRuns: 100,
  });
});
