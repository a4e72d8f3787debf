import { TOPICS, type Message, type Topic } from '@countersign/bus';
import { isFinal, isOperationEventType, TRANSITIONS, type SignedEvent, type Status } from '@countersign/core';

/** The topic of the service that moves a proposal on from each open status. */
export const NEXT_TOPIC: Partial<Record<Status, Topic>> = {
  proposed: TOPICS.proposals,
  pending: TOPICS.approvals,
  approved: TOPICS.executions,
  executing: TOPICS.executions,
  unknown: TOPICS.executions,
};

function topicOf({ type }: SignedEvent): Topic {
  if (!isOperationEventType(type)) return TOPICS.events;
  const status = TRANSITIONS[type].to;
  if (isFinal(status) || status === 'unknown') return TOPICS.outcomes;
  // A start needs nobody's attention unless its lease runs out, and the sweep sees to that.
  return (status !== 'executing' && NEXT_TOPIC[status]) || TOPICS.events;
}

export function messageFor(event: SignedEvent): Message {
  const { lane } = event.data;
  return { topic: topicOf(event), key: typeof lane === 'string' ? lane : event.stream, event };
}
