// What one past call says under today's rules. The real judge answers every question here.
import { DEFAULT_RULE, requirementOf, type Configuration, type Rule } from '@countersign/config';
import { rejudge } from '@countersign/rules';
import type { PastCall, PastProposal } from './history.ts';

/** Why a proposal that was put to people, or would have been, is no evidence that they approve. */
export type SetAside =
  'consent' | 'passkey' | 'limit' | 'spared' | 'edit' | 'unfinished' | 'unjudged' | 'otherRules';

/** The rules that would ask about a call. Undefined if it cannot be judged, and `denied` if nobody would be asked for that reason. */
export function rulesAsking(
  configuration: Configuration,
  { facts, details, moment }: PastCall,
): Rule[] | 'denied' | undefined {
  const rejudged = rejudge(configuration, facts, details, { moment });
  if (!rejudged.ok) return undefined;
  const { decision, rules = [] } = rejudged.value.ruling;
  if (decision !== 'ask') return decision === 'deny' ? 'denied' : [];
  return rules.map(
    (name) => configuration.document.policy.find((rule) => rule.name === name) ?? DEFAULT_RULE,
  );
}

/**
 * A requester's yes is consent, which no other person's history can give. A rule that wants a passkey was written to
 * make each approval a deliberate act.
 */
export function replaceableAmong(rules: readonly Rule[]): Rule[] {
  const reviews = rules.filter(({ by, proof }) => by === undefined && proof === undefined);
  // Where another rule asks too, the default rule is there for a second target, and one rule cannot replace both.
  return rules.length > 1 ? reviews.filter((rule) => rule !== DEFAULT_RULE) : reviews;
}

/** One vote counts for every rule that asks for its role. */
function quorumsOf(rules: readonly Rule[]): Map<string, number> {
  const quorums = new Map<string, number>();
  for (const { role, quorum, byRequester } of rules.map(requirementOf))
    if (role !== null && !byRequester) quorums.set(role, Math.max(quorum, quorums.get(role) ?? 0));
  return quorums;
}

const votesNeededBy = (rules: readonly Rule[]) =>
  [...quorumsOf(rules).values()].reduce((sum, quorum) => sum + quorum, 0);

/** Never more than were cast, since one person may have held two roles. */
export const votesSpared = (
  { voters }: PastProposal,
  before: readonly Rule[],
  after: readonly Rule[],
): number => Math.max(0, Math.min(Object.keys(voters).length, votesNeededBy(before)) - votesNeededBy(after));

/** What the record alone shows. `unasked` is a proposal that no person had anything to do with. */
export function reasonInRecord(past: PastProposal): SetAside | 'unasked' | undefined {
  const { facts, status, voters } = past;
  if (facts.undoes !== null) return 'unasked';
  if (facts.plan || past.wasSpared) return 'spared';
  if (past.askedRequester === undefined) return 'unasked';
  if (status !== 'executed') return 'unfinished';
  if (past.isEdit) return 'edit';
  if (past.askedForLimit) return 'limit';
  return past.askedRequester && Object.keys(voters).length === 0 ? 'consent' : undefined;
}

/** An approval speaks for today's rules only if those who gave it would meet them. */
export function reasonUnder(past: PastProposal, asking: readonly Rule[]): SetAside | undefined {
  const replaceable = replaceableAmong(asking);
  const rest = asking.filter((rule) => !replaceable.includes(rule));
  const holdersOf = (role: string) =>
    Object.values(past.voters).filter((roles) => roles.includes(role)).length;
  const isMet = [...quorumsOf(replaceable)].every(([role, quorum]) => holdersOf(role) >= quorum);
  if (isMet && votesSpared(past, asking, rest) > 0) return undefined;
  if (rest.some(({ proof }) => proof)) return 'passkey';
  return replaceable.length === 0 && rest.some(({ by }) => by) ? 'consent' : 'otherRules';
}
