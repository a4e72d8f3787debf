import { TOPICS, type Message, type Topic } from '@countersign/bus';
import {
  isFinal,
  isOperationEventType,
  operationIdOf,
  operationStream,
  TRANSITIONS,
  type SignedEvent,
  type Status,
} from '@countersign/core';

/** The topic of the service that moves a proposal on from each open status. */
export const NEXT_TOPIC: Partial<Record<Status, Topic>> = {
  proposed: TOPICS.proposals,
  pending: TOPICS.approvals,
  approved: TOPICS.executions,
  executing: TOPICS.executions,
  unknown: TOPICS.executions,
};

function topicOf({ type }: SignedEvent): Topic {
  if (type === 'IntakeAnswered') return TOPICS.outcomes;
  if (!isOperationEventType(type)) return TOPICS.events;
  const status = TRANSITIONS[type].to;
  if (isFinal(status) || status === 'unknown') return TOPICS.outcomes;
  // A start needs nobody's attention unless its lease runs out, and the sweep sees to that.
  return (status !== 'executing' && NEXT_TOPIC[status]) || TOPICS.events;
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
