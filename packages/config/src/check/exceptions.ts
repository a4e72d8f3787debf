import { faultIf, faultIfUnknown, type Fault } from '../faults.ts';
import type { Document } from '../schema/document.ts';
import type { Rule } from '../schema/policy.ts';

/** Only an `allow` can stand in for other rules, and only for those that ask. */
export function validateException({ policy }: Document, { then, instead_of: named }: Rule): Fault[] {
  if (!named) return [];
  if (then !== 'allow')
    return [{ path: ['instead_of'], message: 'applies only to `then: allow`. Remove it, or change `then`.' }];
  const asking = policy.filter((rule) => rule.then === 'ask').map(({ name }) => name);
  return named.flatMap((name, index) => {
    const other = policy.find((rule) => rule.name === name);
    return other
      ? faultIf(
          other.then !== 'ask',
          ['instead_of', index],
          `"${name}" has \`then: ${other.then}\`. Only a rule that asks can be replaced.`,
        )
      : faultIfUnknown(['instead_of', index], 'rule', name, asking);
  });
}
