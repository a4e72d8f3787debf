import { isJsonObject, sameJson, type Json, type Translation } from '@countersign/core';
import { withoutNewerBindings } from '@countersign/rules';

type Part = Partial<Translation>;

/** The hashes of the MCP tools that a translation calls. */
const pinsIn = ({ request, observedFrom = {} }: Part): Json =>
  [request ?? null, ...Object.values(observedFrom).flat()].flatMap((made) =>
    isJsonObject(made) ? (made.definition_sha256 ?? []) : [],
  );

/**
 * Whether what was shown may be in the first release's terms. That release bound no settings, so its requests hold the
 * values of `${NAME}`, and it hashed the lists in a tool's schema in the order in which they came.
 */
export const showsValues = (shown: Translation, now: Part): boolean =>
  shown.boundSettings === undefined &&
  (now.boundSettings !== undefined || (now.request !== undefined && !sameJson(pinsIn(shown), pinsIn(now))));

/**
 * Prepares a new translation for comparison with the one that was shown, by leaving out what was not bound at that
 * time. `withValues` is the same call translated with `${NAME}` filled in. It is only compared and never copied from,
 * so no such value can end up in a recorded drift.
 */
export function inTermsOf(shown: Translation, now: Part, withValues?: Part): Part {
  // Where `reconcile` asks has no bearing on what is sent, and `isSameDestination` checks it when it matters.
  const { reconcilesAt, ...compared } = now;
  if (now.observed) compared.observed = withoutNewerBindings(now.observed, shown.observed);
  if (!withValues) return compared;
  const { boundSettings, ...older } = compared;
  for (const field of ['request', 'observedFrom'] as const) {
    if (now[field] && sameJson(withValues[field], shown[field])) older[field] = shown[field];
  }
  return older;
}
