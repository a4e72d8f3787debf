import { matchesPattern, personKeyOf, sparedVotesOf } from '@countersign/core';
import type { IncidentFilter, Period, Sparer, Standing, Status } from '@countersign/core';
import { needsVoteOf } from '../asking.ts';
import { decodeCursor, ORDERS, pageOf, type Found } from '../paging.ts';
import type { Named, Page, ProposalFilter, ProposalQuery, Statistics } from '../port.ts';
import { shownStatusIn, statusesToFind } from '../shown-status.ts';
import { piecesToFind } from '../words.ts';
import { bucketNumberOf, storable, type Involved, type Query } from './rows.ts';

const MAX_ROWS_AT_ONCE = 2000;
const SHOWN_STATUS = shownStatusIn('countersign.search_proposals');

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

const byPieces = (pieces: readonly string[]): Condition => [
  `(${['false', ...pieces.map(() => 'strpos(searchable, ?) > 0')].join(' OR ')})`,
  ...pieces,
];

const byAction = (action?: string): Condition => ['(action = ? OR ? = ANY (step_actions))', action, action];

function conditionsOf(filter: ProposalFilter): Condition[] {
  const target = patternIn(filter) === undefined ? filter.target : undefined;
  const { recorded, shown } = statusesToFind(filter);
  const [status, ...otherStatuses] = recorded ?? [];
  return [
    // Only a single status lets the index give the rows in order.
    status && otherStatuses.length === 0 ? ['status = ?', status] : ['status = ANY (?)', recorded],
    [`${SHOWN_STATUS} = ANY (?)`, shown],
    ['configuration <> ?', filter.waitingUnderOtherThan],
    ['agent = ?', filter.agent],
    byAction(filter.action),
    ['(plan_id IS NULL) = ?', filter.exceptSteps],
    ['effect IS DISTINCT FROM ?', filter.exceptEffect],
    ['buckets @> ? AND ? = ANY (targets)', [bucketNumberOf(storable(target ?? ''))], target],
    ['proposed_at_ms >= ?', filter.sinceMs],
    ['proposed_at_ms <= ?', filter.untilMs],
    ['decider = ?', filter.decider],
    ['decided_at_ms >= ?', filter.decidedSinceMs],
    ...piecesToFind(filter).map(byPieces),
    ['status = ? AND voting IS NOT NULL', filter.asking && 'pending'],
    [
      'targets && ARRAY(SELECT unnest(targets) FROM countersign.search_proposals WHERE status = ?)',
      filter.besideUnknown && 'unknown',
    ],
    ['id <> ALL (?)', filter.exceptIds],
  ];
}

function standingOf(name: string, involved: string): Standing {
  const { requesters, interested } = JSON.parse(involved) as Involved;
  return { isRequester: requesters.includes(name), hasInterest: interested.includes(personKeyOf(name)) };
}

/** The first `wanted` matches, or a few more. Patterns and people are matched here, since their rules are the core's. */
async function scan(query: Query, filter: Omit<ProposalQuery, 'limit'>, wanted: number): Promise<Found[]> {
  const { column, direction, beyond } = ORDERS[filter.order ?? 'newest'];
  const [pattern, { asking }] = [patternIn(filter), filter];
  const needsVote = asking && needsVoteOf(asking);
  const found: Found[] = [];
  let after = filter.cursor === undefined ? undefined : decodeCursor(filter.cursor);
  for (let limit = Math.min(wanted, MAX_ROWS_AT_ONCE); ; limit = MAX_ROWS_AT_ONCE) {
    const { where, values } = whereOf([
      ...conditionsOf(filter),
      [`(${column}, id) ${beyond} (?, ?)`, after?.[0], after?.[1]],
    ]);
    const rows = await query<
      [id: string, timeMs: number, targets: string[], voting: string, involved: string]
    >(
      `SELECT id, ${column}, ${pattern ? 'targets' : 'NULL'}, ${asking ? 'voting, involved' : 'NULL, NULL'}
       FROM countersign.search_proposals WHERE ${where} AND ${column} IS NOT NULL
       ORDER BY ${column} ${direction}, id ${direction} LIMIT ${limit}`,
      values,
    );
    for (const [id, timeMs, targets, voting, involved] of rows) {
      after = [timeMs, id];
      if (pattern && !targets.some((target) => matchesPattern(pattern, target))) continue;
      if (!needsVote || needsVote(voting, standingOf(asking.name, involved))) found.push({ id, timeMs });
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
    ["status IN ('executed', 'executing', 'unknown')"],
    ["(effect <> 'read' OR step_actions IS NOT NULL AND status = 'unknown')"],
    ['agent = ?', filter.agent ?? undefined],
    byAction(filter.action ?? undefined),
    ['proposed_at_ms <= ?', filter.untilMs ?? undefined],
    ["(status <> 'executed' OR updated_at_ms >= ?)", filter.sinceMs ?? undefined],
  ]);
  const sql = `SELECT id FROM countersign.search_proposals WHERE ${where} ORDER BY updated_at_ms DESC`;
  return (await query<[string]>(sql, values)).flat();
}

const FIRST_NAMES = "SELECT agent, coalesce(action, '') AS action FROM countersign.search_proposals";

/** Each step jumps to the next pair in the index, where `DISTINCT` would read every row. */
export async function queryNames(query: Query): Promise<Named[]> {
  const rows = await query<[agent: string, action: string | null]>(
    `WITH RECURSIVE pairs AS (
       (${FIRST_NAMES} ORDER BY 1, 2 LIMIT 1)
       UNION ALL
       SELECT next.* FROM pairs, LATERAL (
         ${FIRST_NAMES} WHERE (agent, coalesce(action, '')) > (pairs.agent, pairs.action) ORDER BY 1, 2 LIMIT 1) AS next)
     SELECT agent, nullif(action, '') FROM pairs`,
  );
  return rows.map(([agent, action]) => ({ agent, action }));
}

const WRITES = "FROM countersign.search_proposals WHERE effect IS DISTINCT FROM 'read'";

export async function statisticsOf(query: Query, { sinceMs, stepMs, steps }: Period): Promise<Statistics> {
  // A host's clock may be a little ahead, so the last step has no end.
  const groups = await query<[slot: number, status: Status, count: number]>(
    `SELECT least(floor((proposed_at_ms - $1) / $2), $3), ${SHOWN_STATUS}, count(*)::float8
     ${WRITES} AND plan_id IS NULL AND proposed_at_ms >= $1 GROUP BY 1, 2 ORDER BY 1, 2`,
    [sinceMs, stepMs, steps - 1],
  );
  const [decisions] = await query<[byPolicy: number, timesMs: number[] | null]>(
    `SELECT (count(*) FILTER (WHERE decider = 'policy'))::float8,
       array_agg(decided_at_ms - proposed_at_ms) FILTER (WHERE decider = 'person')
     ${WRITES} AND decided_at_ms >= $1`,
    [sinceMs],
  );
  const sparings = await query<[by: Sparer, planId: string | null, planVotes: number, neededVotes: number]>(
    `SELECT spared_by, CASE spared_by WHEN 'plans' THEN plan_id END, plan_votes, sum(needed_votes)::float8
     ${WRITES} AND spared_by IS NOT NULL AND proposed_at_ms >= $1 GROUP BY 1, 2, 3`,
    [sinceMs],
  );
  return {
    votesSpared: sparedVotesOf(
      sparings.map(([by, planId, planVotes, neededVotes]) => ({ by, planId, planVotes, neededVotes })),
    ),
    outcomes: groups.map(([slot, status, count]) => ({ slot, status, count })),
    decidedByPolicy: decisions?.[0] ?? 0,
    decisionTimesMs: (decisions?.[1] ?? []).sort((left, right) => left - right),
  };
}
