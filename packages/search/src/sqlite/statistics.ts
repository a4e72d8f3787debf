import type { Statistics } from '../port.ts';
import type { Statements } from './proposal-query.ts';

/** Reads are left out: there are many, nobody is asked about them, and they would drown the rest. */
const WRITES = `FROM proposals WHERE proposed_at_ms >= :sinceMs AND effect IS NOT 'read'`;

export function statisticsOf(db: Statements, sinceMs: number, stepMs: number): Statistics {
  const numbers = (sql: string) => db.prepare<object, number>(sql).pluck().all({ sinceMs });
  return {
    outcomes: db
      .prepare<object, Statistics['outcomes'][number]>(
        `SELECT CAST((proposed_at_ms - :sinceMs) / :stepMs AS INTEGER) AS slot, status, count(*) AS count
         ${WRITES} GROUP BY slot, status`,
      )
      .all({ sinceMs, stepMs }),
    decidedByPolicy: numbers(`SELECT count(*) ${WRITES} AND decider = 'policy'`)[0] ?? 0,
    decisionTimesMs: numbers(
      `SELECT decided_at_ms - proposed_at_ms ${WRITES} AND decider = 'person' ORDER BY 1`,
    ),
  };
}
