import { inWords } from '../operation/attribution.ts';
import type { StandingTerms } from '../operation/proposal.ts';
import type { OfferingRequirement } from './standing.ts';

const UNITS = [
  ['day', 86_400_000, 'd'],
  ['hour', 3_600_000, 'h'],
  ['minute', 60_000, 'm'],
  ['second', 1000, 's'],
  ['millisecond', 1, 'ms'],
] as const;

const unitOf = (durationMs: number) => UNITS.find(([, ms]) => durationMs % ms === 0) ?? UNITS[4];

/** As a vote's `for` takes it. */
export function durationOf(durationMs: number): string {
  const [, unitMs, sign] = unitOf(durationMs);
  return `${durationMs / unitMs}${sign}`;
}

/** In the largest unit that says it exactly: "90 minutes", "8 hours". */
export function describeDuration(durationMs: number): string {
  const [unit, unitMs] = unitOf(durationMs);
  const count = durationMs / unitMs;
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

const MAX_NAMED_TARGETS = 5;

function describeTargets(targets: readonly string[]): string {
  const others = targets.length - MAX_NAMED_TARGETS;
  return inWords([...targets.slice(0, MAX_NAMED_TARGETS), ...(others > 0 ? [`${others} more`] : [])]);
}

function describePlace(
  own: readonly string[],
  offers: readonly OfferingRequirement[],
  allTerms: readonly StandingTerms[],
): string {
  const patterns = new Set(allTerms.flatMap(({ targets }) => targets?.join(' or ') ?? []));
  const matching = patterns.size > 0 && `matches ${[...patterns].join(' and also matches ')}`;
  const isOwnOnly =
    offers.some(({ standing }) => !standing.covers) && allTerms.some(({ targets }) => !targets);
  if (isOwnOnly) return ` on ${describeTargets(own)}${matching ? `, if it ${matching}` : ''}`;
  return matching ? ` on any target that ${matching}` : '';
}

/** Which writes these terms cover, as in "refund_order on order/1, with any arguments". */
export function describeCoverage(
  call: { readonly action: string | null; readonly targets?: readonly string[] },
  offers: readonly OfferingRequirement[],
  allTerms: readonly StandingTerms[],
): string {
  const kinds = new Set(offers.flatMap(({ standing }) => standing.covers ?? []));
  const conditions = new Set(allTerms.flatMap(({ when }) => when ?? []));
  const what = kinds.size > 0 ? inWords([...kinds]) : (call.action ?? '');
  const where = describePlace(call.targets ?? [], offers, allTerms);
  if (conditions.size > 0) return `${what}${where}, only if ${[...conditions].join(' and also ')}`;
  return `${what}${where}${kinds.size > 0 ? '' : ', with any arguments'}`;
}
