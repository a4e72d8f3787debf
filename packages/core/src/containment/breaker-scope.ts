import { sameJson } from '../values/json.ts';
import type { Operation, Proposal } from '../operation/proposal.ts';
import type { Hit } from './breakers.ts';
import { wasEndedByEdit } from '../operation/deadline.ts';
import { scopeOfOneTarget, type Stop, type StopScope } from './stops.ts';

type ScopeField = 'agent' | 'task' | 'action' | 'connection' | 'target';
type BreakerScope = ScopeField | readonly ScopeField[] | 'all' | 'narrowest';

/** One thing that went wrong with one proposal. */
export interface Trouble {
  readonly trigger: string;
  readonly proposal: Proposal;
  /** Missing unless trusted code starts the agent's tasks, since an agent that mints its own can leave any. */
  readonly task: string | undefined;
}

/** Such trouble shows once in each of many tasks, so no single task would ever reach a threshold. */
const cameFromTheTarget = ({ trigger, proposal: { approval, facts } }: Trouble) =>
  approval !== undefined && facts.effect !== 'read' && trigger !== 'version_mismatch';

function fieldsOf(scope: BreakerScope, trouble: Trouble): readonly ScopeField[] {
  if (scope === 'all') return [];
  if (scope === 'narrowest') return cameFromTheTarget(trouble) ? ['agent', 'action'] : ['task'];
  return [scope].flat();
}

/** What is counted together. A field that is missing, such as the action of an `unknown_tool`, becomes the agent. */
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

/** Until an operator resumes, more of the same trouble says nothing new. */
export function hasTripped(scope: BreakerScope, trouble: Trouble, active: readonly Stop[]): boolean {
  const counted = countedScopeOf(scope, trouble);
  const task = scope === 'narrowest' ? trouble.task : undefined;
  return trippedBy(trouble.trigger, active).some(
    (stopped) => sameJson(stopped, counted) || (task !== undefined && stopped.task === task),
  );
}

/**
 * What a trip stops. `narrowest` stops one task if all the hits came from it. Once that has been tried and the
 * trouble has moved on to another task, it stops all that it counts.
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

/** After any other ending, proposing again is what Countersign itself asks for. */
const isRetryOf = (earlier: Proposal) =>
  ['failed', 'stale', 'superseded', 'rejected', 'cancelled'].includes(earlier.status) &&
  earlier.code !== 'rate_limited' &&
  !wasEndedByEdit(earlier);

/** Whether a lenient breaker lets this pass, because it only shows the rules at work. */
export function isExcused({ trigger, proposal }: Trouble, operation: Operation): boolean {
  if (trigger === 'validation_failure') return proposal.code !== 'invalid_arguments';
  if (trigger !== 'too_many_retries' || proposal.approval) return false;
  const earlier = operation[operation.findIndex(({ id }) => id === proposal.id) - 1];
  return earlier !== undefined && !isRetryOf(earlier);
}
