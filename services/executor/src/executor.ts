import type { Action, Configuration } from '@countersign/config';
import type { Proposal, ProposalDetails, Review } from '@countersign/core';
import type { LogWatcher } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';
import type { ConnectionPool, Connections } from '@countersign/targets';

export interface Executor extends ServiceContext {
  readonly connections: ConnectionPool;
  readonly watcher: LogWatcher;
  /** For each write that may not have left yet, a function that makes it look at stops and tokens again. */
  readonly unsent: Set<() => void>;
  /** Aborts once the process has given up on the answers that it is still listening for. */
  readonly shutdown: AbortSignal;
}

/** A proposal whose record is whole, with the action that it is carried out or followed up by. */
export interface Job {
  readonly executor: Executor;
  readonly configuration: Configuration;
  readonly connections: Connections;
  readonly proposal: Proposal;
  readonly details: ProposalDetails;
  readonly review: Review;
  readonly action: Action;
  /**
   * `active` is the configuration's, which still does what was shown. Only a write that has started can have
   * another: the one that was `recorded` with its doubt, or else the configuration's `edited` one.
   */
  readonly definition: 'active' | 'recorded' | 'edited';
  /** The idempotency key that the target sees. */
  readonly key: string;
}
