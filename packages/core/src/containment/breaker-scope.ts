import { sameJson } from '../values/json.ts';
import type { Operation, Proposal } from '../operation/proposal.ts';
import type { Hit } from './breakers.ts';
import { wasEndedByEdit } from '../operation/deadline.ts';
import type { Stop } from './stop-events.ts';
import { scopeOfOneTarget, type StopScope } from './stop-scope.ts';

type ScopeField = 'agent' | 'task' | 'action' | 'connection' | 'target';
type BreakerScope = ScopeField | readonly ScopeField[] | 'all' | 'narrowest';

/** One thing that went wrong with one proposal. */
export interface Trouble {
  readonly trigger: string;
  readonly proposal: Proposal;
  /**
   * Set only if trusted code starts the agent's tasks. An agent that mints its own handoffs could escape a stopped
   * task by minting another.
   */
  readonly task: string | undefined;
}

/** Trouble at the target hits many tasks once each, so a count for each task would never reach a threshold. */
const cameFromTheTarget = ({ trigger, proposal: { approval, facts } }: Trouble) =>
  approval !== undefined && facts.effect !== 'read' && trigger !== 'version_mismatch';

function fieldsOf(scope: BreakerScope, trouble: Trouble): readonly ScopeField[] {
  if (scope === 'all') return [];
  if (scope === 'narrowest') return cameFromTheTarget(trouble) ? ['agent', 'action'] : ['task'];
  return [scope].flat();
}

/**
 * The scope within which a breaker counts this trouble. If the proposal lacks a field of the scope, as an
 * `unknown_tool` lacks an action, the agent is used in its place.
 */
export function countedScopeOf(scope: BreakerScope, trouble: Trouble): StopScope {
  const { proposal, task } = trouble;
  const { agent, action, connection } = proposal.facts;
  const target = proposal.details?.review.targets?.[0];
  const parts: Record<ScopeField, StopScope | undefined> = {
    agent: { agent },
    task: task === undefined ? undefined : { agent, task },
    action: action === null ? undefined : { action },
    connection: connection === null ? undefined : { connection },
    target: target === undefined ? undefined : scopeOfOneTarget(target),
  };
  return fieldsOf(scope, trouble).reduce((all, field) => ({ ...all, ...(parts[field] ?? { agent }) }), {});
}

const trippedBy = (trigger: string, active: readonly Stop[]) =>
  active.flatMap((stop) => (stop.by === null && stop.trigger === trigger ? [stop.scope] : []));

/** Whether the breaker has already stopped this scope. If so, it counts nothing more until an operator resumes. */
export function hasTripped(scope: BreakerScope, trouble: Trouble, active: readonly Stop[]): boolean {
  const counted = countedScopeOf(scope, trouble);
  const task = scope === 'narrowest' ? trouble.task : undefined;
  return trippedBy(trouble.trigger, active).some(
    (stopped) => sameJson(stopped, counted) || (task !== undefined && stopped.task === task),
  );
}

/**
 * The scope that a tripped breaker stops. `narrowest` stops a single task if every hit came from that task. If one of
 * the agent's tasks is stopped already and the trouble goes on in another, it stops the whole scope that it counts
 * in.
 */
export function stoppedScopeOf(
  scope: BreakerScope,
  trouble: Trouble,
  hits: readonly Hit[],
  active: readonly Stop[],
): StopScope {
  const { agent } = trouble.proposal.facts;
  const { task } = trouble;
  const isOneTask = scope === 'narrowest' && task !== undefined && hits.every((hit) => hit.task === task);
  const hasMovedOn = trippedBy(trouble.trigger, active).some(
    (stopped) => stopped.agent === agent && stopped.task !== undefined,
  );
  return isOneTask && !hasMovedOn ? { agent, task } : countedScopeOf(scope, trouble);
}

/**
 * Whether proposing again after `earlier` counts as a retry. After any other ending, Countersign itself tells the
 * agent to propose again.
 */
const isRetryOf = (earlier: Proposal) =>
  ['failed', 'stale', 'superseded', 'rejected', 'cancelled'].includes(earlier.status) &&
  earlier.code !== 'rate_limited' &&
  !wasEndedByEdit(earlier);

/** Whether a lenient breaker ignores this trouble, because it only shows that the rules are working as intended. */
export function isExcused({ trigger, proposal }: Trouble, operation: Operation): boolean {
  if (trigger === 'validation_failure') return proposal.code !== 'invalid_arguments';
  if (trigger !== 'too_many_retries' || proposal.approval) return false;
  const earlier = operation[operation.findIndex(({ id }) => id === proposal.id) - 1];
  return earlier !== undefined && !isRetryOf(earlier);
}
