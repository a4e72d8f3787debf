import type { Action, Configuration } from '@countersign/config';
import type { Proposal, ProposalDetails, Review } from '@countersign/core';
import type { ConnectionPool, Connections } from '@countersign/resolver';
import type { LogWatcher, ServiceContext } from '@countersign/runtime';

export interface Executor extends ServiceContext {
  readonly connections: ConnectionPool;
  readonly watcher: LogWatcher;
  /** Aborts once the process has given up on the answers that it is still listening for. */
  readonly shutdown: AbortSignal;
}

/** A proposal whose record is whole, and whose action is still defined as it was when it was shown. */
export interface Job {
  readonly executor: Executor;
  readonly configuration: Configuration;
  readonly connections: Connections;
  readonly proposal: Proposal;
  readonly details: ProposalDetails;
  readonly review: Review;
  readonly action: Action;
  /** The idempotency key that the target sees. */
  readonly key: string;
}
