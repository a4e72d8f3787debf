import { faultIf, type Fault } from '../faults.ts';
import { requirementOf } from '../roles.ts';
import type { Document } from '../schema/document.ts';
import type { Rule } from '../schema/policy.ts';

/** A signed vote counts only with the roles under `people`, however many people a provider's groups hold. */
export function validateProof({ people }: Document, rule: Rule): Fault[] {
  const { role, quorum, proof } = requirementOf(rule);
  const holders = Object.values(people).filter(({ roles }) => role === null || roles.includes(role));
  return faultIf(
    proof && rule.then === 'ask' && holders.length < quorum,
    ['proof'],
    `only people who are listed under \`people\` can sign with a passkey, and too few there${role === null ? ' could answer' : ` have the role ${role}`}. List them.`,
  );
}
