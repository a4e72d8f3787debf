import type { SignedEvent } from '@countersign/core';

export const TOPICS = {
  /** Proposals that policy has yet to judge. */
  proposals: 'countersign.proposals',
  /** Proposals that wait for people. */
  approvals: 'countersign.approvals',
  /** Work for executors, keyed by target. */
  executions: 'countersign.executions',
  /** Plans whose steps a proposer is to make. */
  plans: 'countersign.plans',
  /** Proposals that ended or became `unknown`. */
  outcomes: 'countersign.outcomes',
  /** Every other event: starts, stops, tokens, configurations. */
  events: 'countersign.events',
} as const;

export type Topic = (typeof TOPICS)[keyof typeof TOPICS];

/** A message only wakes a service, which then reads the store. Nothing in it is trusted. */
export interface Message {
  readonly topic: Topic;
  readonly key: string;
  readonly event: SignedEvent;
}

export interface Subscription {
  readonly topic: Topic;
  /** Each message reaches one member of each group, and messages with one key reach it in order. */
  readonly group: string;
  /** Notes that there is work and returns at once, so slow work never holds up the bus. */
  readonly onMessage: (message: Message) => void;
}

export interface Bus {
  readonly kind: 'in-process' | 'kafka' | 'postgres';

  /** Resolves once the bus holds the messages, which may arrive twice. After a rejection some may still arrive. */
  publish(messages: readonly Message[]): Promise<void>;

  /** Resolves once later messages are sure to reach the group. A handler that throws loses only its message. */
  subscribe(subscription: Subscription): Promise<void>;

  /** Says why the bus cannot carry messages now. Undefined if it can. */
  reasonUnavailable(): Promise<string | undefined>;

  close(): Promise<void>;
}
