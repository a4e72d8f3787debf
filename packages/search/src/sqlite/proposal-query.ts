import { matchesPattern, personKeyOf } from '@countersign/core';
import type { IncidentFilter } from '@countersign/core';
import type Database from 'better-sqlite3';
import { needsVoteOf } from '../asking.ts';
import { bucketOf, type PrivateText } from '../indexed.ts';
import { decodeCursor, ORDERS, type Found } from '../paging.ts';
import type { AskedPerson, Named, ProposalFilter, ProposalQuery } from '../port.ts';
import { shownStatusIn, statusesToFind } from '../shown-status.ts';
import { piecesToFind } from '../words.ts';

export function registerQueryFunctions(db: Database.Database): void {
  db.function('matches', { deterministic: true }, (pattern: string, target: string) =>
    Number(matchesPattern(pattern, target)),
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

const isAmong = (value: string, choices: readonly string[] | undefined): Filter =>
  choices ? [`${value} IN (${choices.map(() => '?').join()})`, choices] : NO_FILTER;

const hasAction = (value: string) =>
  `(action = ${value} OR step_actions IS NOT NULL AND ${value} IN (SELECT value FROM json_each(step_actions)))`;

function byTarget(target: string): Filter {
  return target.includes('*')
    ? [`EXISTS ${withText('target', 'proposal_id = id AND matches(?, CAST(text AS TEXT))')}`, [target]]
    : [`id IN ${withName('target')}`, valuesOfName(target)];
}

const TARGETS_OF_UNKNOWN = `(SELECT text FROM texts WHERE is_live AND kind = 'target'
  AND proposal_id IN (SELECT id FROM proposals WHERE status = 'unknown'))`;
const BESIDE_UNKNOWN: Filter = [
  `EXISTS ${withText('target', `proposal_id = id AND text IN ${TARGETS_OF_UNKNOWN}`)}`,
  [],
];

const HAS_PIECE = 'instr(public_words, ?) OR instr((SELECT text FROM texts WHERE place = words_place), ?)';

const byPieces = (pieces: readonly string[]): Filter => [
  `(${['false', ...pieces.map(() => HAS_PIECE)].join(' OR ')})`,
  pieces.flatMap((piece) => [piece, Buffer.from(piece)]),
];

function byAsked(db: Statements, person: AskedPerson): Filter {
  const needsVote = needsVoteOf(person);
  const ids = db
    .prepare<unknown[], [id: string, voting: string, isRequester: number, hasInterest: number]>(
      `SELECT id, voting, id IN ${withName('requester')}, id IN ${withName('interested')}
       FROM proposals WHERE status = 'pending' AND voting IS NOT NULL`,
    )
    .raw()
    .all(...valuesOfName(person.name), ...valuesOfName(personKeyOf(person.name)))
    .flatMap(([id, voting, isRequester, hasInterest]) =>
      needsVote(voting, { isRequester: isRequester === 1, hasInterest: hasInterest === 1 }) ? id : [],
    );
  return ["status = 'pending' AND id IN (SELECT value FROM json_each(?))", [JSON.stringify(ids)]];
}

function whereOf(db: Statements, query: ProposalFilter, ...more: Filter[]) {
  const { recorded, shown } = statusesToFind(query);
  const { agent, action, target, sinceMs, untilMs, asking } = query;
  const filters: Filter[] = [
    isAmong('status', recorded),
    isAmong(shownStatusIn('proposals'), shown),
    ['configuration != ?', [query.waitingUnderOtherThan]],
    ['agent = ?', [agent]],
    [hasAction('?'), [action, action]],
    query.exceptSteps ? ['plan_id IS NULL', []] : NO_FILTER,
    ['effect IS NOT ?', [query.exceptEffect]],
    target === undefined ? NO_FILTER : byTarget(target),
    ['proposed_at_ms >= ?', [sinceMs]],
    ['proposed_at_ms <= ?', [untilMs]],
    ['decider = ?', [query.decider]],
    ['decided_at_ms >= ?', [query.decidedSinceMs]],
    ...piecesToFind(query).map(byPieces),
    asking === undefined ? NO_FILTER : byAsked(db, asking),
    query.besideUnknown ? BESIDE_UNKNOWN : NO_FILTER,
    ['id NOT IN (SELECT value FROM json_each(?))', [query.exceptIds && JSON.stringify(query.exceptIds)]],
    ...more,
  ];
  const given = filters.filter(([, values]) => !values.includes(undefined));
  return {
    where: ['true', ...given.map(([clause]) => clause)].join(' AND '),
    values: given.flatMap(([, values]) => values),
  };
}

/** The first matches, and one more than `limit` if there are more. */
export function firstMatches(db: Statements, query: ProposalQuery): Found[] {
  const { cursor, limit, order = 'newest' } = query;
  const { column, direction, beyond } = ORDERS[order];
  const { where, values } = whereOf(db, query, [
    `(${column}, id) ${beyond} (?, ?)`,
    cursor === undefined ? [undefined] : decodeCursor(cursor),
  ]);
  return db
    .prepare<unknown[], Found>(
      `SELECT id, ${column} AS timeMs FROM proposals WHERE ${where} AND ${column} IS NOT NULL
       ORDER BY ${column} ${direction}, id ${direction} LIMIT ?`,
    )
    .all(...values, limit + 1);
}

export function countMatches(db: Statements, filter: ProposalFilter): number {
  const { where, values } = whereOf(db, filter);
  const count = db.prepare<unknown[], number>(`SELECT count(*) FROM proposals WHERE ${where}`);
  return count.pluck().get(...values) ?? 0;
}

export const queryNames = (db: Statements): Named[] =>
  db.prepare<[], Named>("SELECT agent, nullif(action, '') AS action FROM names").all();

export const queryEffects = (db: Statements, filter: IncidentFilter): string[] =>
  db
    .prepare<[IncidentFilter], string>(
      `SELECT id FROM proposals
       WHERE status IN ('executed', 'executing', 'unknown')
         AND (effect != 'read' OR step_actions IS NOT NULL AND status = 'unknown')
         AND (:agent IS NULL OR agent = :agent) AND (:action IS NULL OR ${hasAction(':action')})
         AND (:untilMs IS NULL OR proposed_at_ms <= :untilMs)
         AND (:sinceMs IS NULL OR status != 'executed' OR updated_at_ms >= :sinceMs)
       ORDER BY updated_at_ms DESC`,
    )
    .pluck()
    .all(filter);
