import { TOPICS } from '@countersign/bus';
import { recordLedgerBooks } from '@countersign/containment';
import {
  ACTIVATIONS,
  endingOrDeadlineOf,
  IntegrityError,
  isOverdue,
  lineageOf,
  nextWorkIn,
  operationIdOf,
  operationStream,
} from '@countersign/core';
import { commandProposal } from '@countersign/log';
import { allOf, TimeSlicer, startLoop, type RunningService } from '@countersign/process';
import { endingOrDeadlineUnder } from '@countersign/rules';
import { pagesOf } from '@countersign/search';
import { startWorker } from '@countersign/work';
import pLimit from 'p-limit';
import type { Approval } from './approval.ts';

const PAUSE_MS = 1000;
const REVIEWS_AT_ONCE = 16;

/**
 * Ends pending proposals that are past their deadline, or that an edit of the configuration has made stale or
 * expired. A vote on such a proposal is refused whether or not this has run yet. If an edit only brings a deadline
 * forward, this records the new one, and the sweep wakes the proposal at that time.
 */
class Expiry {
  /** Whether a configuration may have been activated since the pending proposals were checked, as before a restart. */
  private isDue = true;
  /** Whether the search index lacked a part of the log at that check. */
  private wasPartial = false;
  private isStopped = false;
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly approval: Approval) {}

  /** Judges from memory. If a new configuration is yet to be seen, all pending proposals are checked when it is. */
  private async isUnchangedAndInTime(operationId: string): Promise<boolean> {
    const { watcher, world } = this.approval;
    const proposal = (await watcher.load(operationStream(operationId))).at(-1);
    return (
      proposal?.status === 'pending' &&
      !isOverdue(proposal, world.nowMs()) &&
      proposal.facts.configurationHash === (await watcher.load(ACTIVATIONS))
    );
  }

  async review(operationId: string): Promise<undefined> {
    const { approval } = this;
    if (await this.isUnchangedAndInTime(operationId)) return;
    const proposal = (await approval.reader.load(operationStream(operationId))).at(-1);
    // It need not be due yet, since an edit of the configuration can end it sooner.
    if (!proposal || nextWorkIn(proposal.status)?.name !== 'expire') return;
    // Read after the proposal, so that it is never older than the configuration that made the proposal.
    const configuration = await approval.configuration.active();
    const nowMs = approval.world.nowMs();
    const next = configuration
      ? endingOrDeadlineUnder(configuration, proposal, nowMs)
      : endingOrDeadlineOf(proposal, nowMs);
    if (next.ending)
      await commandProposal(approval, proposal.id, { type: 'EndWaiting', ending: next.ending });
    else if (next.deadlineMs !== proposal.expiresAtMs)
      await commandProposal(approval, proposal.id, {
        type: 'ShortenDeadline',
        expiresAtMs: next.deadlineMs,
      });
  }

  noteActivation(): void {
    this.isDue = true;
  }

  /** Checks the pending proposals if a new configuration is active. Concurrent calls run one after another. */
  catchUp(): Promise<void> {
    return this.oneAtATime(async () => {
      if (!this.isDue && !(this.wasPartial && this.approval.search.isComplete())) return;
      this.isDue = false;
      let isDone = false;
      try {
        isDone = await this.reviewPending();
      } finally {
        if (!isDone) this.isDue = true;
      }
    });
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.oneAtATime(() => undefined);
  }

  /** False if it must be done again. Those that were made under the active configuration need no check. */
  private async reviewPending(): Promise<boolean> {
    const { approval } = this;
    const { search } = approval;
    const configuration = await approval.configuration.active();
    if (!configuration) return false;
    // The books are recorded now, because a limit may be renamed again before its next reservation would record them.
    await recordLedgerBooks(approval, configuration);
    this.wasPartial = !search.isComplete();
    const slicer = new TimeSlicer();
    const filter = {
      statuses: ['pending'],
      waitingUnderOtherThan: configuration.hash,
      acceptsPartial: true,
    } as const;
    for await (const ids of pagesOf(search, filter)) {
      for (let start = 0; start < ids.length; start += REVIEWS_AT_ONCE) {
        if (this.isStopped) return false;
        await this.reviewEach(
          ids.slice(start, start + REVIEWS_AT_ONCE).flatMap((id) => operationIdOf(id) ?? []),
        );
        await slicer.rest();
      }
    }
    this.wasPartial ||= !search.isComplete();
    return true;
  }

  /** One damaged stream must not keep the others waiting. */
  private async reviewEach(operationIds: readonly string[]): Promise<void> {
    const review = (operationId: string) =>
      this.review(operationId).catch((error: unknown) => {
        if (!(error instanceof IntegrityError)) throw error;
      });
    await Promise.all(operationIds.map(review));
  }
}

export async function startExpiry(approval: Approval): Promise<RunningService> {
  const { watcher, logger } = approval;
  const expiry = new Expiry(approval);
  const stopListening = watcher.onEvent(({ stream }) => {
    if (lineageOf(stream) !== ACTIVATIONS.name) return;
    expiry.noteActivation();
    // The loop tries again, and reports what fails.
    expiry.catchUp().catch(() => undefined);
  });
  const parts = allOf(
    await startWorker(approval, TOPICS.approvals, (operationId) => expiry.review(operationId)),
    startLoop({ name: 'Ending outdated proposals', pauseMs: PAUSE_MS, logger }, () => expiry.catchUp()),
  );
  return {
    async stop() {
      stopListening();
      await Promise.all([parts.stop(), expiry.stop()]);
    },
  };
}
