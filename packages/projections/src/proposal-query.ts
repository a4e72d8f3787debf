import { InputError, matchesPattern, type Status } from '@countersign/core';
import type Database from 'better-sqlite3';

export interface ProposalQuery {
  readonly statuses?: readonly Status[];
  readonly agent?: string;
  readonly action?: string;
  /** A name, or a pattern as in an agent's `targets`. */
  readonly target?: string;
  readonly sinceMs?: number;
  readonly untilMs?: number;
  readonly cursor?: string;
  readonly limit: number;
}

export interface Page {
  readonly ids: readonly string[];
  readonly next: string | null;
}

export const encodeCursor = (timeMs: number, id: string): string =>
  Buffer.from(`${timeMs}:${id}`).toString('base64url');

export function decodeCursor(cursor: string): [timeMs: number, id: string] {
  const [, timeMs, id] = /^(\d{1,15}):([0-9a-f-]+)$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (!id)
    throw new InputError('That cursor did not come from this API. Pass the `next` of the page before.');
  return [Number(timeMs), id];
}

export function registerQueryFunctions(db: Database.Database): void {
  db.function('matches', { deterministic: true }, (pattern: string, target: string) =>
    Number(matchesPattern(pattern, target)),
  );
}

/** Newest first. A cursor names a row, not an offset, so new proposals do not shift later pages. */
export function queryProposals(db: Database.Database, query: ProposalQuery): Page {
  const { statuses, agent, action, target, sinceMs, untilMs, cursor, limit } = query;
  const targetClause = target?.includes('*')
    ? 'EXISTS (SELECT 1 FROM targets WHERE proposal_id = id AND matches(?, target))'
    : 'id IN (SELECT proposal_id FROM targets WHERE target = ?)';
  const filters: [clause: string, values: readonly unknown[]][] = [
    [`status IN (${statuses?.map(() => '?').join() ?? '?'})`, statuses ?? [undefined]],
    ['agent = ?', [agent]],
    ['action = ?', [action]],
    [targetClause, [target]],
    ['proposed_at_ms >= ?', [sinceMs]],
    ['proposed_at_ms <= ?', [untilMs]],
    ['(proposed_at_ms, id) < (?, ?)', cursor === undefined ? [undefined] : decodeCursor(cursor)],
  ];
  const given = filters.filter(([, values]) => !values.includes(undefined));
  const rows = db
    .prepare<unknown[], { id: string; timeMs: number }>(
      `SELECT id, proposed_at_ms AS timeMs FROM proposals
       WHERE ${['true', ...given.map(([clause]) => clause)].join(' AND ')}
       ORDER BY proposed_at_ms DESC, id DESC LIMIT ?`,
    )
    .all(...given.flatMap(([, values]) => values), limit + 1);
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    ids: rows.slice(0, limit).map(({ id }) => id),
    next: last ? encodeCursor(last.timeMs, last.id) : null,
  };
}
