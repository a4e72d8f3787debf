import type { Configuration } from '@countersign/config';
import { ok, type Denial, type PartialReview, type Requirement, type Verdict } from '@countersign/core';
import type { Call } from './call.ts';
import { denialOfFailedCheck } from './checks.ts';
import { judge } from './judge.ts';
import { sharesOf, type Share, type Spending } from './spending.ts';

interface Decided {
  /** It names no rule if a check or a limit denied. */
  readonly verdict: Verdict;
  readonly shares: readonly Share[];
}

export const verdictOfDenial = ({ hash }: Configuration, denial: Denial): Verdict => ({
  decision: 'deny',
  configurationHash: hash,
  rules: [],
  denial,
});

/**
 * Checks, limits and policy in the order in which a proposal meets them, with the world supplied. `spendingFor` gives
 * what has been spent, and without it no limit applies. `targets` adds those that links led to.
 */
export function decideCall(
  configuration: Configuration,
  call: Call & Pick<PartialReview, 'keptRequirements'>,
  {
    targets = call.targets,
    spendingFor,
  }: {
    readonly targets?: readonly string[];
    readonly spendingFor?: (shares: readonly Share[]) => Spending;
  },
): Decided {
  const { action, moment } = call;
  const denied = (denial: Denial) => ({ verdict: verdictOfDenial(configuration, denial), shares: [] });
  const failed = denialOfFailedCheck(action, call);
  if (failed) return denied(failed);
  const linked = { ...call, targets };
  const shares = spendingFor ? sharesOf(configuration, action, linked) : ok([]);
  if (!shares.ok) return denied(shares.reason);
  const passed = spendingFor?.(shares.value).check(shares.value, moment?.nowMs ?? 0) ?? ok([]);
  if (!passed.ok) return denied(passed.reason);
  return {
    verdict: judge(configuration, action, { ...linked, overBudget: passed.value }),
    shares: shares.value,
  };
}

/** Whether the votes that met `before` may fall short of `now`, whoever cast them. */
export const asksMore = (now: readonly Requirement[], before: readonly Requirement[]): boolean =>
  now.some(
    (asked) =>
      !before.some(
        ({ role, byRequester, quorum, proof }) =>
          role === asked.role &&
          byRequester === asked.byRequester &&
          quorum >= asked.quorum &&
          (proof !== undefined || asked.proof === undefined),
      ),
  );
