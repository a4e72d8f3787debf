import type { Situation } from '@countersign/config';
import { EARLIER_UNRESOLVED, possibleMoments, type Denial } from '@countersign/core';

/** The situation, once for each way in which its task's writes in doubt may have ended. */
export const possibleSituations = <Some extends Situation>(situation: Some): Some[] =>
  situation.moment?.earlier
    ? possibleMoments(situation.moment).map((moment) => Object.assign({}, situation, { moment }))
    : [situation];

/** One denial for all possible situations. If only some are denied, the cause is the doubt. */
export function denialAcross(denials: readonly (Denial | undefined)[]): Denial | undefined {
  const denial = denials.find((one) => one);
  if (!denial || denials.every((one) => one)) return denial;
  return {
    ...EARLIER_UNRESOLVED,
    detail: `It would be denied as ${denial.code} after one outcome, and not after another.`,
  };
}
