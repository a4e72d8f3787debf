import { TOPICS, type Message, type Topic } from '@countersign/bus';
import {
  isOperationEventType,
  nextWorkIn,
  operationIdOf,
  operationStream,
  TRANSITIONS,
} from '@countersign/core';
import type { SignedEvent, NextWork } from '@countersign/core';

/** The topic whose messages wake each service. */
export const TOPIC_OF: Readonly<Record<NextWork['service'], Topic>> = {
  policy: TOPICS.proposals,
  approval: TOPICS.approvals,
  executor: TOPICS.executions,
  proposer: TOPICS.plans,
};

/** What an agent says of an action that it performs changes no status, and yet the executor must act on it. */
export const isAgentsWord = (type: string): boolean =>
  type === 'StartRequested' || type === 'OutcomeReported';

function topicOf({ type }: SignedEvent): Topic {
  if (isAgentsWord(type)) return TOPICS.executions;
  if (type === 'PlanWithdrawn') return TOPICS.plans;
  if (type === 'IntakeAnswered') return TOPICS.outcomes;
  if (!isOperationEventType(type)) return TOPICS.events;
  const status = TRANSITIONS[type].to;
  const work = nextWorkIn(status);
  // Agents follow this topic, and must hear of an unknown outcome as they do of an ending. The sweep wakes its executor.
  if (!work || status === 'unknown') return TOPICS.outcomes;
  // A start needs nobody's attention unless its lease runs out, and the sweep sees to that too.
  return work.at === 'lease_end' ? TOPICS.events : TOPIC_OF[work.service];
}

function keyOf({ stream, data: { lane, proposalId } }: SignedEvent): string {
  if (typeof lane === 'string') return lane;
  // The answer to a request shares a partition with its proposal's outcome, so they arrive in order.
  const operationId = typeof proposalId === 'string' ? operationIdOf(proposalId) : undefined;
  return operationId ? operationStream(operationId).name : stream;
}

export const messageFor = (event: SignedEvent): Message => ({
  topic: topicOf(event),
  key: keyOf(event),
  event,
});
