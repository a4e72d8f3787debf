import type { ProposalFilter } from './port.ts';

/** SQL, for either database, for the status that `standingOfPlan` gives a running plan. Other rows keep their own. */
export const shownStatusIn = (table: string): string =>
  `CASE WHEN status = 'running' AND id IN (SELECT plan_id FROM ${table} WHERE status = 'unknown')
   THEN 'unknown' ELSE status END`;

/** `recorded` narrows the search by an index. `shown` is given only if it could leave more rows out. */
export function statusesToFind({ statuses, asShown }: ProposalFilter) {
  return asShown && statuses?.some((status) => status === 'running' || status === 'unknown')
    ? { recorded: [...new Set([...statuses, 'running'])], shown: statuses }
    : { recorded: statuses };
}
