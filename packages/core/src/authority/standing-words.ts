import { inWords } from '../operation/attribution.ts';
import type { Proposal, StandingTerms } from '../operation/proposal.ts';
import type { OfferingRequirement } from './standing.ts';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
  ['millisecond', 1],
] as const;

/** In the largest unit that says it exactly: "90 minutes", "8 hours". */
export function describeDuration(durationMs: number): string {
  const [unit, unitMs] = UNITS.find(([, ms]) => durationMs % ms === 0) ?? UNITS[4];
  const count = durationMs / unitMs;
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

const MAX_NAMED_TARGETS = 5;

function describeTargets(targets: readonly string[]): string {
  const others = targets.length - MAX_NAMED_TARGETS;
  return inWords([...targets.slice(0, MAX_NAMED_TARGETS), ...(others > 0 ? [`${others} more`] : [])]);
}

/** Which writes these terms cover, as in "refund_order on order/1, with any arguments". */
export function describeCoverage(
  { facts, details }: Proposal,
  offers: readonly OfferingRequirement[],
  allTerms: readonly StandingTerms[],
): string {
  const kinds = new Set(offers.flatMap(({ standing }) => standing.covers ?? []));
  const places = new Set(
    allTerms.flatMap(({ targets }) => {
      if (targets) return `any target that matches ${targets.join(' or ')}`;
      const needsSameTarget = offers.some(({ standing }) => standing.covers === undefined);
      return needsSameTarget ? describeTargets(details?.review.targets ?? []) : [];
    }),
  );
  const conditions = new Set(allTerms.flatMap(({ when }) => when ?? []));
  const what = kinds.size > 0 ? inWords([...kinds]) : (facts.action ?? '');
  const where = places.size > 0 ? ` on ${[...places].join(' and is also ')}` : '';
  if (conditions.size > 0) return `${what}${where}, only if ${[...conditions].join(' and also ')}`;
  return `${what}${where}${kinds.size > 0 ? '' : ', with any arguments'}`;
}
