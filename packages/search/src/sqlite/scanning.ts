// No index may hold private text, so a search for words reads every row in its range. SQLite runs on the main thread, so
// the rows are read in parts, and other work runs between them.
import { isFinal } from '@countersign/core';
import { pace } from '@countersign/process';
import { decodeCursor, pageOf, type Found } from '../paging.ts';
import type { Page, ProposalFilter, ProposalQuery } from '../port.ts';
import { piecesToFind } from '../words.ts';
import { countMatches, firstMatches, type Statements } from './proposal-query.ts';

const ROWS_AT_ONCE = 2000;

export type Ask = <Value>(question: (db: Statements) => Value) => Promise<Value>;

type Range = Pick<ProposalFilter, 'sinceMs' | 'untilMs'>;

/** Indexes find the open proposals, and those of one target, without reading the others. */
function needsParts(filter: ProposalFilter & Pick<ProposalQuery, 'order'>): boolean {
  const { order, asking, statuses, target } = filter;
  if (order === 'expiring' || asking || statuses?.some(isFinal) === false) return false;
  return target === undefined ? piecesToFind(filter).length > 0 : target.includes('*');
}

/** Ranges of time that together make up the one given, newest first, each with a few thousand proposals. */
async function* partsOf(ask: Ask, { sinceMs = -Infinity, untilMs = Infinity }: Range): AsyncGenerator<Range> {
  for (let endMs = untilMs; ;) {
    await pace();
    const startMs = await ask((db) =>
      db
        .prepare<[number, number], number>(
          `SELECT proposed_at_ms FROM proposals WHERE proposed_at_ms BETWEEN ? AND ?
           ORDER BY proposed_at_ms DESC LIMIT 1 OFFSET ${ROWS_AT_ONCE}`,
        )
        .pluck()
        .get(sinceMs, endMs),
    );
    yield { sinceMs: startMs ?? sinceMs, untilMs: endMs };
    if (startMs === undefined) return;
    endMs = startMs - 1;
  }
}

export async function queryProposals(ask: Ask, query: ProposalQuery): Promise<Omit<Page, 'isComplete'>> {
  const { cursor, limit, sinceMs, untilMs = Infinity } = query;
  if (!needsParts(query)) return pageOf(await ask((db) => firstMatches(db, query)), limit);
  const [cursorMs] = cursor === undefined ? [Infinity] : decodeCursor(cursor);
  const found: Found[] = [];
  for await (const part of partsOf(ask, { sinceMs, untilMs: Math.min(untilMs, cursorMs) })) {
    // Given a cursor too, SQLite might start from there in each part.
    const after = part.untilMs === cursorMs ? cursor : undefined;
    found.push(...(await ask((db) => firstMatches(db, { ...query, ...part, cursor: after }))));
    if (found.length > limit) break;
  }
  return pageOf(found, limit);
}

export async function countProposals(ask: Ask, filter: ProposalFilter): Promise<number> {
  if (!needsParts(filter)) return ask((db) => countMatches(db, filter));
  let count = 0;
  for await (const part of partsOf(ask, filter))
    count += await ask((db) => countMatches(db, { ...filter, ...part }));
  return count;
}
