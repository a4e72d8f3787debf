import { requirementOfBudget, type Limit } from '@countersign/config';
import { demandsOf, reserveLimits } from '@countersign/containment';
import { budgetsPassedBy, distinctRequirements, TOKENS, unmetBy, type Requirement } from '@countersign/core';
import { judge } from '@countersign/rules';
import { askAgain } from './ask-again.ts';
import type { Job } from './executor.ts';
import { end } from './outcomes.ts';
import { presentAuthorisation } from './permission.ts';

/** Whether those whom a budget would ask have approved this write already. */
async function mayPass(job: Job, budget: Limit): Promise<boolean> {
  const authorisation = await presentAuthorisation(job, await job.executor.watcher.load(TOKENS));
  const unmet = unmetBy(authorisation, [requirementOfBudget(budget)], job.proposal);
  return !unmet.some(({ rule, limit }) => limit && rule === budget.name);
}

function askAbout(job: Job, passed: readonly Requirement[]): Promise<undefined> {
  const { configuration, action, review, proposal } = job;
  const overBudget = distinctRequirements([...budgetsPassedBy(proposal), ...passed]);
  const verdict = judge(configuration, action, { ...review, overBudget });
  return verdict.decision === 'deny'
    ? end(job, { status: 'denied', ...verdict.denial })
    : askAgain(job, { cause: 'limit', ...verdict });
}

/** Reserves the write's share of every limit. False if one had no room, and the write was denied or went back to people. */
export async function keepWithinLimits(job: Job): Promise<boolean> {
  const { executor, configuration, proposal, review, action } = job;
  const demands = demandsOf(executor.names, configuration, action, review);
  const { denial, overBudget } = demands.ok
    ? await reserveLimits(executor, proposal, demands.value, (budget) => mayPass(job, budget))
    : { denial: demands.reason, overBudget: [] };
  if (denial) await end(job, { status: 'denied', ...denial });
  else if (overBudget.length > 0) await askAbout(job, overBudget);
  return !denial && overBudget.length === 0;
}
