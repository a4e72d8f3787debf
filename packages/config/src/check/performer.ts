import { parseDurationMs, performerOf } from '@countersign/core';
import { faultIf, lookUp, type Fault } from '../faults.ts';
import { NO_CONNECTION, type ActionDefinition } from '../schema/action.ts';
import type { Document } from '../schema/document.ts';

const [MIN_LEASE, MAX_LEASE] = ['1s', '24h'];

const NOT_FOR_AGENTS = {
  apply: 'the agent performs this action, so Countersign sends nothing. Remove `apply`, or `performed_by`.',
  manual: 'either a person or the agent performs an action. Remove `manual`, or `performed_by`.',
  result:
    'the agent chooses what it reports, and that is recorded as it comes. Remove this, and report less.',
  settles_within:
    'Countersign cannot know how late an agent may act, so it never rules such a write out by itself. Remove this.',
} as const;

function validateLease({ lease }: ActionDefinition): Fault[] {
  if (lease === undefined) return [];
  const leaseMs = parseDurationMs(lease);
  return faultIf(
    leaseMs < parseDurationMs(MIN_LEASE) || leaseMs > parseDurationMs(MAX_LEASE),
    ['lease'],
    `must be from ${MIN_LEASE} to ${MAX_LEASE}. The target is held for that long if the agent falls silent.`,
  );
}

function validatePerformed(action: ActionDefinition): Fault[] {
  if (performerOf({ performed_by: action.performed_by }) === 'agent') {
    const keys = Object.keys(NOT_FOR_AGENTS) as (keyof typeof NOT_FOR_AGENTS)[];
    return [
      ...keys.flatMap((key) => faultIf(action[key], [key], NOT_FOR_AGENTS[key])),
      ...validateLease(action),
    ];
  }
  return [
    ...faultIf(action.connection === NO_CONNECTION, ['connection'], 'is missing. Add it.'),
    ...faultIf(!action.apply && !action.manual, ['apply'], 'is missing. Add it.'),
    ...faultIf(
      action.lease,
      ['lease'],
      'means nothing without `performed_by: agent`. Add that, or remove this.',
    ),
  ];
}

/** Finds what does not fit whoever performs the action. */
export function validatePerformer({ actions }: Document, action: ActionDefinition): Fault[] {
  const undoing = action.undo && lookUp(actions, action.undo.action);
  return [
    ...validatePerformed(action),
    ...faultIf(
      undoing && performerOf(undoing) === 'agent',
      ['undo', 'action'],
      'an operator asks for an undo, and no agent would be there to perform it. Name an action that has `apply` or `manual`.',
    ),
  ];
}
