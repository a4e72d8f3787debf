import type { SealingKey } from '@countersign/bus';
import type { Effect, Operation, OperationStreamEvent, Refusal } from '@countersign/core';
import type { HttpService } from '@countersign/http';
import type { NextStep } from '@countersign/log';
import type { ConnectionPool } from '@countersign/targets';
import type { Pacer } from '@countersign/work';

export interface Proposer extends HttpService {
  readonly connections: ConnectionPool;
  /** Present if policy runs in this process. Its verdict then shares a commit with the proposal. */
  readonly verdictStep?: () => Promise<NextStep<Operation, OperationStreamEvent> | undefined>;
  /** Knows how much of each agent's work is waiting. Without it, nothing is refused for load. */
  readonly backlog?: { refuseAt(maxCount: number, agent: string, effect: Effect): Refusal | undefined };
  /** Finds the private key that opens a sealed Kafka request. */
  readonly findSealingKey: (kid: string) => SealingKey | undefined;
  readonly pacer: Pacer;
}
