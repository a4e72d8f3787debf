import { DEFAULT_EXPIRY, requirementOfBudget, type Limit } from '@countersign/config';
import { demandsOf, reserveLimits } from '@countersign/containment';
import { distinctRequirements, parseDurationMs, TOKENS, unmetBy, type Requirement } from '@countersign/core';
import { lifetimeMsUnder } from '@countersign/rules';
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

/** A standing approval or a plan no longer covers a write that goes back, so people are asked for what it stood in for too. */
function askAbout(job: Job, passed: readonly Requirement[]): Promise<undefined> {
  const { configuration, proposal } = job;
  const requirements = distinctRequirements([...proposal.requirements, ...passed]);
  const stated = configuration.document.limits.flatMap(({ name, expires }) =>
    passed.some(({ rule }) => rule === name) ? (expires ?? []) : [],
  );
  const expiresInMs =
    lifetimeMsUnder(configuration, { ...proposal, requirements }) ??
    Math.min(...(stated.length > 0 ? stated : [DEFAULT_EXPIRY]).map(parseDurationMs));
  return askAgain(job, { cause: 'limit', requirements, expiresInMs });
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
