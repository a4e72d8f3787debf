import { pace } from '@countersign/process';
import type { Statistics } from '../port.ts';
import type { Statements } from './proposal-query.ts';

const ROWS_AT_ONCE = 2000;

/** Reads are left out: there are many, nobody is asked about them, and they would drown the rest. */
const WRITES = `FROM proposals INDEXED BY proposals_by_time
  WHERE proposed_at_ms >= :fromMs AND proposed_at_ms < :untilMs AND effect IS NOT 'read'`;

type Outcome = Statistics['outcomes'][number];
type Ask = <Value>(question: (db: Statements) => Value) => Promise<Value>;

/** The statistics of the next few thousand proposals from `fromMs` on, and the time at which the rest begin. */
function partOf(db: Statements, period: { sinceMs: number; stepMs: number }, fromMs: number) {
  const numbers = (sql: string, bounds: object) => db.prepare<object, number>(sql).pluck().all(bounds);
  const [untilMs = Infinity] = numbers(
    `SELECT proposed_at_ms FROM proposals WHERE proposed_at_ms > :fromMs
     ORDER BY proposed_at_ms LIMIT 1 OFFSET ${ROWS_AT_ONCE}`,
    { fromMs },
  );
  const bounds = { fromMs, untilMs };
  return {
    untilMs,
    outcomes: db
      .prepare<object, Outcome>(
        `SELECT CAST((proposed_at_ms - :sinceMs) / :stepMs AS INTEGER) AS slot, status, count(*) AS count
         ${WRITES} GROUP BY slot, status`,
      )
      .all({ ...period, ...bounds }),
    decidedByPolicy: numbers(`SELECT count(*) ${WRITES} AND decider = 'policy'`, bounds)[0] ?? 0,
    decisionTimesMs: numbers(
      `SELECT decided_at_ms - proposed_at_ms ${WRITES} AND decider = 'person'`,
      bounds,
    ),
  };
}

/** A period may hold millions of proposals, so it is counted in parts, and other work runs between them. */
export async function statisticsOf(ask: Ask, sinceMs: number, stepMs: number): Promise<Statistics> {
  const outcomes = new Map<string, Outcome>();
  const decisionTimesMs: number[] = [];
  let decidedByPolicy = 0;
  for (let fromMs = sinceMs; fromMs < Infinity;) {
    await pace();
    const part = await ask((db) => partOf(db, { sinceMs, stepMs }, fromMs));
    for (const { slot, status, count } of part.outcomes) {
      const key = `${slot} ${status}`;
      outcomes.set(key, { slot, status, count: count + (outcomes.get(key)?.count ?? 0) });
    }
    decidedByPolicy += part.decidedByPolicy;
    for (const timeMs of part.decisionTimesMs) decisionTimesMs.push(timeMs);
    fromMs = part.untilMs;
  }
  decisionTimesMs.sort((left, right) => left - right);
  return { outcomes: [...outcomes.values()], decidedByPolicy, decisionTimesMs };
}
