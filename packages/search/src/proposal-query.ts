import { InputError, matchesPattern, type Effect, type Status } from '@countersign/core';
import type Database from 'better-sqlite3';
import { bucketOf, type PrivateText } from './private-texts.ts';

export interface ProposalFilter {
  readonly statuses?: readonly Status[];
  readonly agent?: string;
  readonly action?: string;
  /** A name, or a pattern as in an agent's `targets`. */
  readonly target?: string;
  readonly sinceMs?: number;
  readonly untilMs?: number;
  readonly exceptEffect?: Effect;
  /** Found in the id, names, code, summary, targets or references, in either case. */
  readonly text?: string;
  /** Waiting proposals that could use this person's vote. */
  readonly asking?: { readonly name: string; readonly roles: readonly string[] };
}

export interface ProposalQuery extends ProposalFilter {
  /** The default is `newest`. `expiring` is for waiting proposals, soonest first. */
  readonly order?: 'newest' | 'expiring';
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

type Filter = [clause: string, values: readonly unknown[]];

/** A subquery for the ids of the proposals that have such a text. */
const withText = (kind: PrivateText['kind'], condition: string) =>
  `(SELECT proposal_id FROM texts WHERE is_live AND kind = '${kind}' AND ${condition})`;

const withName = (kind: PrivateText['kind']) => withText(kind, 'bucket = ? AND text = ?');
const valuesOfName = (name: string) => [bucketOf(name), Buffer.from(name)];

const NO_FILTER: Filter = ['', [undefined]];

function byTarget(target: string): Filter {
  return target.includes('*')
    ? [`EXISTS ${withText('target', 'proposal_id = id AND matches(?, CAST(text AS TEXT))')}`, [target]]
    : [`id IN ${withName('target')}`, valuesOfName(target)];
}

const byWords = (words: string): Filter => [
  `(instr(public_words, ?) OR id IN ${withText('words', 'instr(text, ?)')})`,
  [words, Buffer.from(words)],
];

const ASKS_PERSON = `id IN (
  SELECT proposal_id FROM asks
  WHERE (role IS NULL OR role IN (SELECT value FROM json_each(?))) AND NOT instr(voted, ?)
    AND iif(by_requester, proposal_id IN ${withName('requester')}, proposal_id NOT IN ${withName('interested')}))`;

function byPerson({ name, roles }: NonNullable<ProposalFilter['asking']>): Filter {
  const names = [
    JSON.stringify(name).toLowerCase(),
    ...valuesOfName(name),
    ...valuesOfName(name.toLowerCase()),
  ];
  return [ASKS_PERSON, [JSON.stringify(roles), ...names]];
}

function whereOf(query: ProposalFilter, ...more: Filter[]) {
  const { statuses, agent, action, target, sinceMs, untilMs, text, asking } = query;
  const filters: Filter[] = [
    [`status IN (${statuses?.map(() => '?').join() ?? '?'})`, statuses ?? [undefined]],
    ['agent = ?', [agent]],
    ['action = ?', [action]],
    ['effect IS NOT ?', [query.exceptEffect]],
    target === undefined ? NO_FILTER : byTarget(target),
    ['proposed_at_ms >= ?', [sinceMs]],
    ['proposed_at_ms <= ?', [untilMs]],
    text === undefined ? NO_FILTER : byWords(text.toLowerCase()),
    asking === undefined ? NO_FILTER : byPerson(asking),
    ...more,
  ];
  const given = filters.filter(([, values]) => !values.includes(undefined));
  return {
    where: ['true', ...given.map(([clause]) => clause)].join(' AND '),
    values: given.flatMap(([, values]) => values),
  };
}

const ORDERS = {
  newest: { column: 'proposed_at_ms', direction: 'DESC', beyond: '<' },
  expiring: { column: 'expires_at_ms', direction: 'ASC', beyond: '>' },
};

/** A cursor names a row, not an offset, so new proposals do not shift later pages. */
export function queryProposals(db: Database.Database, query: ProposalQuery): Page {
  const { cursor, limit, order = 'newest' } = query;
  const { column, direction, beyond } = ORDERS[order];
  const { where, values } = whereOf(query, [
    `(${column}, id) ${beyond} (?, ?)`,
    cursor === undefined ? [undefined] : decodeCursor(cursor),
  ]);
  const rows = db
    .prepare<unknown[], { id: string; timeMs: number }>(
      `SELECT id, ${column} AS timeMs FROM proposals WHERE ${where}
       ORDER BY ${column} ${direction}, id ${direction} LIMIT ?`,
    )
    .all(...values, limit + 1);
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    ids: rows.slice(0, limit).map(({ id }) => id),
    next: last ? encodeCursor(last.timeMs, last.id) : null,
  };
}

export function countProposals(db: Database.Database, filter: ProposalFilter): number {
  const { where, values } = whereOf(filter);
  const count = db.prepare<unknown[], number>(`SELECT count(*) FROM proposals WHERE ${where}`);
  return count.pluck().get(...values) ?? 0;
}
