import { countsTowards, isRevoked, matchesPattern, personKeyOf } from '@countersign/core';
import type { IncidentFilter } from '@countersign/core';
import type Database from 'better-sqlite3';
import { bucketOf, type PrivateText } from '../indexed.ts';
import { decodeCursor, ORDERS, pageOf, type Found } from '../paging.ts';
import type { AskedPerson, Page, ProposalFilter, ProposalQuery } from '../port.ts';

export function registerQueryFunctions(db: Database.Database): void {
  db.function('matches', { deterministic: true }, (pattern: string, target: string) =>
    Number(matchesPattern(pattern, target)),
  );
  db.function(
    'counts_towards',
    { deterministic: true },
    (role: string | null, byRequester: number, roles: string, isRequester: number, hasInterest: number) =>
      Number(
        countsTowards(
          { role, byRequester: byRequester === 1 },
          {
            name: '',
            roles: JSON.parse(roles) as string[],
            isRequester: isRequester === 1,
            hasInterest: hasInterest === 1,
          },
        ),
      ),
  );
}

/** Gives the compiled form of a statement. */
export type Statements = Pick<Database.Database, 'prepare'>;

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

/** The index supplies only the facts. The core's own rules say whether a vote would count, and whether one still does. */
const ASKS_PERSON = `id IN (
  SELECT proposal_id FROM asks
  WHERE counts_towards(role, by_requester, ?, proposal_id IN ${withName('requester')}, proposal_id IN ${withName('interested')})
    AND proposal_id NOT IN (SELECT value FROM json_each(?)))`;

function byPerson(db: Statements, { name, roles, tokens }: AskedPerson): Filter {
  const votedOn = db
    .prepare<[string], { id: string; tokenId: string }>(
      'SELECT proposal_id AS id, token_id AS tokenId FROM votes WHERE name = ?',
    )
    .all(name)
    .flatMap((vote) => (isRevoked(vote, tokens) ? [] : vote.id));
  const names = [...valuesOfName(name), ...valuesOfName(personKeyOf(name))];
  return [ASKS_PERSON, [JSON.stringify(roles), ...names, JSON.stringify(votedOn)]];
}

function whereOf(db: Statements, query: ProposalFilter, ...more: Filter[]) {
  const { statuses, agent, action, target, sinceMs, untilMs, text, asking } = query;
  const filters: Filter[] = [
    [`status IN (${statuses?.map(() => '?').join() ?? '?'})`, statuses ?? [undefined]],
    ['configuration != ?', [query.waitingUnderOtherThan]],
    ['agent = ?', [agent]],
    ['action = ?', [action]],
    ['effect IS NOT ?', [query.exceptEffect]],
    target === undefined ? NO_FILTER : byTarget(target),
    ['proposed_at_ms >= ?', [sinceMs]],
    ['proposed_at_ms <= ?', [untilMs]],
    text === undefined ? NO_FILTER : byWords(text.toLowerCase()),
    asking === undefined ? NO_FILTER : byPerson(db, asking),
    ...more,
  ];
  const given = filters.filter(([, values]) => !values.includes(undefined));
  return {
    where: ['true', ...given.map(([clause]) => clause)].join(' AND '),
    values: given.flatMap(([, values]) => values),
  };
}

export function queryProposals(db: Statements, query: ProposalQuery): Omit<Page, 'isComplete'> {
  const { cursor, limit, order = 'newest' } = query;
  const { column, direction, beyond } = ORDERS[order];
  const { where, values } = whereOf(db, query, [
    `(${column}, id) ${beyond} (?, ?)`,
    cursor === undefined ? [undefined] : decodeCursor(cursor),
  ]);
  const rows = db
    .prepare<unknown[], Found>(
      `SELECT id, ${column} AS timeMs FROM proposals WHERE ${where} AND ${column} IS NOT NULL
       ORDER BY ${column} ${direction}, id ${direction} LIMIT ?`,
    )
    .all(...values, limit + 1);
  return pageOf(rows, limit);
}

export function countProposals(db: Statements, filter: ProposalFilter): number {
  const { where, values } = whereOf(db, filter);
  const count = db.prepare<unknown[], number>(`SELECT count(*) FROM proposals WHERE ${where}`);
  return count.pluck().get(...values) ?? 0;
}

export const queryEffects = (db: Statements, filter: IncidentFilter): string[] =>
  db
    .prepare<[IncidentFilter], string>(
      `SELECT id FROM proposals
       WHERE status IN ('executed', 'executing', 'unknown') AND effect != 'read'
         AND (:agent IS NULL OR agent = :agent) AND (:action IS NULL OR action = :action)
         AND (:untilMs IS NULL OR proposed_at_ms <= :untilMs)
         AND (:sinceMs IS NULL OR status != 'executed' OR updated_at_ms >= :sinceMs)
       ORDER BY updated_at_ms DESC`,
    )
    .pluck()
    .all(filter);
