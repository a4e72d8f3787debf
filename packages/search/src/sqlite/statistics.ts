import { sparedVotesOf, type Decider, type Period, type SparedVotes, type Sparing } from '@countersign/core';
import { pace } from '@countersign/process';
import type { Statistics } from '../port.ts';
import { shownStatusIn } from '../shown-status.ts';
import type { Ask } from './scanning.ts';

const ROWS_AT_ONCE = 2000;

/** Each names a time, and the rows that an index holds in its order. */
const BY_PROPOSAL = { column: 'proposed_at_ms', rows: 'proposals INDEXED BY proposals_by_time WHERE true' };
const BY_DECISION = {
  column: 'decided_at_ms',
  rows: "proposals INDEXED BY proposals_by_decision WHERE effect IS NOT 'read'",
};

const BY_SPARING = {
  column: 'proposed_at_ms',
  rows: 'proposals INDEXED BY proposals_that_spared WHERE spared_by IS NOT NULL',
};

type Outcome = Statistics['outcomes'][number];

/**
 * A period may hold millions of proposals, so it is read in parts, and other work runs between them. `select` makes a
 * statement from the `FROM` and `WHERE` of a part's writes.
 */
async function* rowsOf<Row>(
  ask: Ask,
  { column, rows }: typeof BY_PROPOSAL,
  period: Period,
  select: (writes: string) => string,
): AsyncGenerator<Row[]> {
  const nextStart = `SELECT ${column} FROM ${rows} AND ${column} > ? ORDER BY ${column} LIMIT 1 OFFSET ${ROWS_AT_ONCE}`;
  const part = select(
    `FROM ${rows} AND ${column} >= :fromMs AND ${column} < :untilMs AND effect IS NOT 'read'`,
  );
  for (let fromMs = period.sinceMs; fromMs < Infinity;) {
    await pace();
    const untilMs =
      (await ask((db) => db.prepare<[number], number>(nextStart).pluck().get(fromMs))) ?? Infinity;
    yield await ask((db) => db.prepare<object, Row>(part).all({ ...period, fromMs, untilMs }));
    fromMs = untilMs;
  }
}

/** A host's clock may be a little ahead, so the last step has no end. */
async function outcomesOf(ask: Ask, period: Period): Promise<Outcome[]> {
  const outcomes = new Map<string, Outcome>();
  const select = (writes: string) =>
    `SELECT CAST(min((proposed_at_ms - :sinceMs) / :stepMs, :steps - 1) AS INTEGER) AS slot,
       ${shownStatusIn('proposals')} AS status, count(*) AS count
     ${writes} AND plan_id IS NULL GROUP BY 1, 2`;
  for await (const part of rowsOf<Outcome>(ask, BY_PROPOSAL, period, select)) {
    for (const { slot, status, count } of part) {
      const key = `${slot} ${status}`;
      outcomes.set(key, { slot, status, count: count + (outcomes.get(key)?.count ?? 0) });
    }
  }
  return [...outcomes.values()];
}

async function votesSparedIn(ask: Ask, period: Period): Promise<SparedVotes> {
  const select = (writes: string) =>
    `SELECT spared_by AS "by", iif(spared_by = 'plans', plan_id, NULL) AS planId, plan_votes AS planVotes,
       sum(needed_votes) AS neededVotes ${writes} GROUP BY 1, 2, 3`;
  const parts: Sparing[][] = [];
  for await (const part of rowsOf<Sparing>(ask, BY_SPARING, period, select)) parts.push(part);
  return sparedVotesOf(parts.flat());
}

export async function statisticsOf(ask: Ask, period: Period): Promise<Statistics> {
  const decisionTimesMs: number[] = [];
  let decidedByPolicy = 0;
  const select = (writes: string) => `SELECT decider, decided_at_ms - proposed_at_ms AS timeMs ${writes}`;
  for await (const part of rowsOf<{ decider: Decider; timeMs: number }>(ask, BY_DECISION, period, select)) {
    for (const { decider, timeMs } of part) {
      if (decider === 'person') decisionTimesMs.push(timeMs);
      else decidedByPolicy++;
    }
  }
  decisionTimesMs.sort((left, right) => left - right);
  const [outcomes, votesSpared] = [await outcomesOf(ask, period), await votesSparedIn(ask, period)];
  return { outcomes, decidedByPolicy, decisionTimesMs, votesSpared };
}
