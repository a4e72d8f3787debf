import { faultIf, type Fault } from '../faults.ts';
import type { Rule } from '../schema/policy.ts';

export function validateStanding({ then, standing }: Rule): Fault[] {
  if (!standing) return [];
  return [
    ...faultIf(then !== 'ask', ['standing'], 'applies only to `then: ask`. Remove it, or change `then`.'),
    ...faultIf(
      standing.same && !standing.covers,
      ['standing', 'same'],
      'approvers must be told what this means. Add `covers`, such as `covers: this same command`.',
    ),
    ...faultIf(
      standing.covers && !standing.same,
      ['standing', 'covers'],
      'only puts `same` into words, and limits nothing by itself. Add `same`, or remove this.',
    ),
  ];
}
