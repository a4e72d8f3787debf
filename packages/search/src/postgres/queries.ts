import { countsTowards, isRevoked, matchesPattern, personKeyOf } from '@countersign/core';
import type { IncidentFilter, Status } from '@countersign/core';
import { decodeCursor, ORDERS, pageOf, type Found } from '../paging.ts';
import type { AskedPerson, Page, ProposalFilter, ProposalQuery, Statistics } from '../port.ts';
import { bucketNumberOf, storable, type Query, type Waiting } from './rows.ts';

const MAX_ROWS_AT_ONCE = 2000;

/** Each `?` stands for one of the values. The condition is left out if one of them is undefined. */
type Condition = readonly [sql: string, ...values: unknown[]];

function whereOf(conditions: readonly Condition[]) {
  const given = conditions.filter((condition) => !condition.includes(undefined));
  let count = 0;
  return {
    where: ['true', ...given.map(([sql]) => sql.replaceAll('?', () => `$${++count}`))].join(' AND '),
    values: given.flatMap(([, ...values]) =>
      values.map((value) => (typeof value === 'string' ? storable(value) : value)),
    ),
  };
}

const patternIn = ({ target }: ProposalFilter) => (target?.includes('*') ? target : undefined);

function conditionsOf(filter: ProposalFilter): Condition[] {
  const target = patternIn(filter) === undefined ? filter.target : undefined;
  const [status, ...otherStatuses] = filter.statuses ?? [];
  return [
    // Only a single status lets the index give the rows in order.
    status && otherStatuses.length === 0 ? ['status = ?', status] : ['status = ANY (?)', filter.statuses],
    ['configuration <> ?', filter.waitingUnderOtherThan],
    ['agent = ?', filter.agent],
    ['action = ?', filter.action],
    ['effect IS DISTINCT FROM ?', filter.exceptEffect],
    ['buckets @> ? AND ? = ANY (targets)', [bucketNumberOf(storable(target ?? ''))], target],
    ['proposed_at_ms >= ?', filter.sinceMs],
    ['proposed_at_ms <= ?', filter.untilMs],
    ['strpos(words, ?) > 0', filter.text?.toLowerCase()],
    ['status = ? AND waiting IS NOT NULL', filter.asking && 'pending'],
  ];
}

/** The index supplies only the facts. The core's own rules say whether a vote would count, and whether one still does. */
function asks(
  { requirements, requesters, interested, voters }: Waiting,
  { name, roles, tokens }: AskedPerson,
): boolean {
  const person = {
    name,
    roles,
    isRequester: requesters.includes(name),
    hasInterest: interested.includes(personKeyOf(name)),
  };
  return (
    requirements.some((requirement) => countsTowards(requirement, person)) &&
    !voters.some((voter) => voter.name === name && !isRevoked(voter, tokens))
  );
}

/** The first `wanted` matches, or a few more. Patterns and people are matched here, since their rules are the core's. */
async function scan(query: Query, filter: Omit<ProposalQuery, 'limit'>, wanted: number): Promise<Found[]> {
  const { column, direction, beyond } = ORDERS[filter.order ?? 'newest'];
  const [pattern, { asking }] = [patternIn(filter), filter];
  const found: Found[] = [];
  let after = filter.cursor === undefined ? undefined : decodeCursor(filter.cursor);
  for (let limit = Math.min(wanted, MAX_ROWS_AT_ONCE); ; limit = MAX_ROWS_AT_ONCE) {
    const { where, values } = whereOf([
      ...conditionsOf(filter),
      [`(${column}, id) ${beyond} (?, ?)`, after?.[0], after?.[1]],
    ]);
    const rows = await query<[id: string, timeMs: number, targets: string[], waiting: string]>(
      `SELECT id, ${column}, ${pattern ? 'targets' : 'NULL'}, ${asking ? 'waiting' : 'NULL'}
       FROM countersign.search_proposals WHERE ${where} AND ${column} IS NOT NULL
       ORDER BY ${column} ${direction}, id ${direction} LIMIT ${limit}`,
      values,
    );
    for (const [id, timeMs, targets, waiting] of rows) {
      after = [timeMs, id];
      if (pattern && !targets.some((target) => matchesPattern(pattern, target))) continue;
      if (!asking || asks(JSON.parse(waiting) as Waiting, asking)) found.push({ id, timeMs });
    }
    if (rows.length < limit || found.length >= wanted) return found;
  }
}

export const queryProposals = async (
  query: Query,
  filter: ProposalQuery,
): Promise<Omit<Page, 'isComplete'>> => pageOf(await scan(query, filter, filter.limit + 1), filter.limit);

export async function countProposals(query: Query, filter: ProposalFilter): Promise<number> {
  if (filter.asking ?? patternIn(filter)) return (await scan(query, filter, Infinity)).length;
  const { where, values } = whereOf(conditionsOf(filter));
  const rows = await query<[string]>(
    `SELECT count(*) FROM countersign.search_proposals WHERE ${where}`,
    values,
  );
  return Number(rows[0]?.[0]);
}

export async function queryEffects(query: Query, filter: IncidentFilter): Promise<string[]> {
  const { where, values } = whereOf([
    ["status IN ('executed', 'executing', 'unknown') AND effect <> 'read'"],
    ['agent = ?', filter.agent ?? undefined],
    ['action = ?', filter.action ?? undefined],
    ['proposed_at_ms <= ?', filter.untilMs ?? undefined],
    ["(status <> 'executed' OR updated_at_ms >= ?)", filter.sinceMs ?? undefined],
  ]);
  const sql = `SELECT id FROM countersign.search_proposals WHERE ${where} ORDER BY updated_at_ms DESC`;
  return (await query<[string]>(sql, values)).flat();
}

/** Reads are left out: there are many, nobody is asked about them, and they would drown the rest. */
export async function statisticsOf(query: Query, sinceMs: number, stepMs: number): Promise<Statistics> {
  const groups = await query<
    [slot: number, status: Status, count: number, byPolicy: number, timesMs: number[] | null]
  >(
    `SELECT floor((proposed_at_ms - $1) / $2), status, count(*)::float8, (count(*) FILTER (WHERE decider = 'policy'))::float8,
       array_agg(decided_at_ms - proposed_at_ms) FILTER (WHERE decider = 'person')
     FROM countersign.search_proposals WHERE proposed_at_ms >= $1 AND effect IS DISTINCT FROM 'read' GROUP BY 1, 2 ORDER BY 1, 2`,
    [sinceMs, stepMs],
  );
  return {
    outcomes: groups.map(([slot, status, count]) => ({ slot, status, count })),
    decidedByPolicy: groups.reduce((sum, [, , , byPolicy]) => sum + byPolicy, 0),
    decisionTimesMs: groups.flatMap(([, , , , timesMs]) => timesMs ?? []).sort((left, right) => left - right),
  };
}
