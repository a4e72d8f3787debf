import type { JsonObject } from '../values/json.ts';
import type { Denial, ProposalDetails } from '../operation/proposal.ts';
import type { ReviewedAgent } from '../operation/review.ts';
import { scopeCovers, type TargetScope } from '../targets/target.ts';

/** Who proposes, and what they may do. All of it comes from credentials and configuration. */
export interface Caller {
  readonly agent: ReviewedAgent;
  readonly context: JsonObject;
  readonly actions: readonly string[];
  /** The agent's configured targets come first, and then those of each handoff. */
  readonly scope: TargetScope;
}

/** The configuration's agents, by name. */
type Agents = Readonly<
  Record<
    string,
    { readonly actions: readonly string[]; readonly targets: readonly string[]; readonly owner?: string }
  >
>;

/** What a task's handoffs have added to an agent's own token, or taken away from it. */
interface TaskTerms {
  readonly onBehalfOf?: string | null;
  readonly context?: JsonObject;
  readonly actions?: readonly string[];
  readonly scope?: TargetScope;
}

/** What an agent may do under the present configuration. An agent that has been removed from it may do nothing. */
export function presentAuthority(agents: Agents, name: string, task: TaskTerms = {}): Caller {
  const { actions = [], targets = [], owner = null } = (Object.hasOwn(agents, name) && agents[name]) || {};
  return {
    agent: { name, owner, onBehalfOf: task.onBehalfOf ?? null },
    context: task.context ?? {},
    actions: actions.filter((action) => task.actions?.includes(action) ?? true),
    scope: [targets, ...(task.scope ?? [])],
  };
}

/** The authority that a proposal was made with, for its own action or for the one that undoes it. */
export const recordedAuthority = ({ review, scope }: ProposalDetails, action: string): Caller => ({
  agent: review.agent,
  context: review.context,
  actions: [action],
  scope,
});

/**
 * The part of a proposal's original authority that its agent still has. An undo keeps all of it, because an operator
 * asked for the undo, which must work even after the agent is removed.
 */
export function authorityBehind(agents: Agents, details: ProposalDetails): Caller {
  const { review, action, scope } = details;
  if (review.undoes !== null) return recordedAuthority(details, action);
  const { name, onBehalfOf } = review.agent;
  const task = { onBehalfOf, context: review.context, actions: [action], scope: scope.slice(1) };
  return presentAuthority(agents, name, task);
}

/** Denies a waiting proposal that its agent could no longer make. */
export function denialOfLostAuthority(agents: Agents, details: ProposalDetails): Denial | undefined {
  const { agent, actions, scope } = authorityBehind(agents, details);
  const { targets = [], agent: recorded } = details.review;
  if (actions.length === 0) return { code: 'unknown_tool', message: 'The agent no longer has this action.' };
  if (!targets.every((target) => scopeCovers(scope, target)))
    return { code: 'out_of_scope', message: "The target is no longer in the agent's scope." };
  return agent.owner === recorded.owner
    ? undefined
    : { code: 'approval_withdrawn', message: "The agent's owner has changed." };
}
