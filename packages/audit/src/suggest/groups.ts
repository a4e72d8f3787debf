// Sorts the history into the calls of one agent and action that the same rules ask about.
import { type Action, type Configuration, type Rule } from '@countersign/config';
import { sha256 } from '@countersign/core';
import { pace } from '@countersign/process';
import type { Example } from './draw.ts';
import {
  reasonInRecord,
  reasonUnder,
  replaceableAmong,
  rulesAsking,
  votesSpared,
  type SetAside,
} from './evidence.ts';
import { featuresOf, type Feature } from './features.ts';
import type { History, PastCall } from './history.ts';

/** A rule is drawn from so many of a group's last approvals, and of its last objections. It is tested on all. */
export const MAX_EXAMPLES = 3000;

export interface Placed extends Example {
  readonly number: number;
}

export interface Group {
  readonly agent: string;
  readonly action: Action;
  readonly rules: readonly Rule[];
  readonly features: readonly Feature[];
  readonly approved: Placed[];
  readonly objected: Placed[];
}

export type IsChosen = (call: Pick<PastCall, 'facts' | 'timeMs'>) => boolean;

export const keyOf = (
  { facts: { agent, action } }: Pick<PastCall, 'facts'>,
  rules: readonly Rule[],
): string => JSON.stringify([agent, action, rules.map(({ name }) => name).sort()]);

/** An action with one fixed target, such as a shell, has no subjects, so each of its calls counts as one. */
export function subjectOf(action: Action, { facts, details }: PastCall): string {
  const hasOwnTargets = JSON.stringify(action.target).includes('{{');
  const subject = details?.review.agent.onBehalfOf ?? (hasOwnTargets ? facts.targetKeys[0] : undefined);
  return sha256(subject ?? facts.proposalId).slice(0, 16);
}

function keep(examples: Placed[], { action, features }: Group, call: PastCall, votes: number): void {
  const review = call.details?.review;
  const values = features.map((feature) => review && feature.valueIn(review));
  if (examples.push({ number: call.number, values, votes, subject: subjectOf(action, call) }) > MAX_EXAMPLES)
    examples.shift();
}

export async function groupsOf(history: History, configuration: Configuration, isChosen: IsChosen) {
  const groups = new Map<string, Group>();
  const setAside: Partial<Record<SetAside, number>> = {};
  const counts = { approved: 0, objected: 0 };

  function addApproval(call: PastCall): SetAside | undefined {
    const asking = rulesAsking(configuration, call);
    const action = configuration.actions.get(call.facts.action ?? '');
    if (!asking) return 'unjudged';
    if (asking === 'denied' || !action) return 'otherRules';
    const reason = reasonUnder(call, asking);
    if (reason) return reason;
    const rules = replaceableAmong(asking);
    const key = keyOf(call, rules);
    const { agent } = call.facts;
    const group = groups.get(key) ?? {
      agent,
      action,
      rules,
      features: featuresOf(action, rules),
      approved: [],
      objected: [],
    };
    groups.set(key, group);
    keep(
      group.approved,
      group,
      call,
      votesSpared(
        call,
        asking,
        asking.filter((rule) => !rules.includes(rule)),
      ),
    );
    counts.approved++;
    return undefined;
  }

  for (const past of history.entries()) {
    await pace();
    if (past.objection || !isChosen(past)) continue;
    const reason = reasonInRecord(past) ?? history.callsOf(past).map(addApproval)[0];
    if (reason && reason !== 'unasked') setAside[reason] = (setAside[reason] ?? 0) + 1;
  }
  // A second pass, because an objection counts against every group whose rules would ask about it.
  for (const past of history.entries()) {
    await pace();
    const calls = past.objection && past.facts.undoes === null ? history.callsOf(past).filter(isChosen) : [];
    if (calls.length > 0) counts.objected++;
    for (const call of calls) {
      const asking = rulesAsking(configuration, call);
      if (!Array.isArray(asking)) continue;
      for (const group of groups.values()) {
        const isOwn = group.agent === call.facts.agent && group.action.name === call.facts.action;
        if (isOwn && group.rules.some((rule) => asking.includes(rule))) keep(group.objected, group, call, 0);
      }
    }
  }
  return { groups, setAside, ...counts };
}
