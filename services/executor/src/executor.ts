import type { Action, Configuration } from '@countersign/config';
import type { ReplyAccount } from '@countersign/connectors';
import type { Proposal, ProposalDetails, Review } from '@countersign/core';
import type { AtWrite, LogWatcher } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';
import type { ConnectionPool, Connections } from '@countersign/targets';
import type { Scheduler } from '@countersign/work';

export interface Executor extends ServiceContext {
  readonly connections: ConnectionPool;
  readonly watcher: LogWatcher;
  readonly scheduler: Scheduler;
  /** For each write that may not have left yet, a function that makes it check stops and tokens again. */
  readonly unsent: Set<() => void>;
  /** Aborts as soon as the executor is told to stop. */
  readonly stopping: AbortSignal;
  /** Aborts once the process has given up on the answers that it is still listening for. */
  readonly shutdown: AbortSignal;
}

/** A proposal whose record matches its digest, with everything needed to execute it or to find out its outcome. */
export interface Job {
  readonly executor: Executor;
  readonly configuration: Configuration;
  readonly connections: Connections;
  readonly replies: ReplyAccount;
  /** Of the review. */
  readonly weight: number;
  readonly proposal: Proposal;
  readonly details: ProposalDetails;
  readonly review: Review;
  readonly action: Action;
  /**
   * Where `action` came from. `active`: the active configuration, whose action still does what was shown. A write
   * that has started may outlive an edit, and then uses the definition that was `recorded` when it became `unknown`,
   * or failing that the `edited` one.
   */
  readonly definition: 'active' | 'recorded' | 'edited';
  /** The idempotency key that the target sees. */
  readonly key: string;
  /** Present while the rules are judged on what the re-check found. */
  readonly atWrite?: AtWrite;
}
