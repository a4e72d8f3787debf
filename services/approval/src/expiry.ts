import { TOPICS } from '@countersign/bus';
import { recordLedgerBooks } from '@countersign/containment';
import {
  ACTIVATIONS,
  endingOrDeadlineOf,
  IntegrityError,
  isOverdue,
  nextWorkIn,
  operationIdOf,
  operationStream,
} from '@countersign/core';
import { commandProposal } from '@countersign/log';
import { allOf, startLoop, type RunningService } from '@countersign/process';
import { endingOrDeadlineUnder } from '@countersign/rules';
import { pagesOf } from '@countersign/search';
import { skippingObsoleteWakes, startWorker } from '@countersign/work';
import type { Approval } from './approval.ts';

const PAUSE_MS = 1000;

/**
 * Ends pending proposals that are past their deadline, or that an edit of the configuration has made stale or
 * expired. A vote on such a proposal is refused whether or not this has run yet. If an edit only brings a deadline
 * forward, this records the new one, and the sweep wakes the proposal at that time.
 */
class Expiry {
  /**
   * The revision of the activation against which all pending proposals have been checked. After a restart they are
   * all checked again.
   */
  private reviewedRevision: number | undefined;
  private turn: Promise<void> = Promise.resolve();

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

  /** Checks all pending proposals if a new configuration is active. Concurrent calls run one after another. */
  catchUp(): Promise<void> {
    const run = () => this.followActivation();
    return (this.turn = this.turn.then(run, run));
  }

  async stop(): Promise<void> {
    await Promise.allSettled([this.turn]);
  }

  private async followActivation(): Promise<void> {
    const { approval } = this;
    const revision = (await approval.reader.fold(ACTIVATIONS)).head?.revision;
    const configuration =
      revision === this.reviewedRevision ? undefined : await approval.configuration.active();
    if (!configuration) return;
    // The books are recorded now, because a limit may be renamed again before its next reservation would record them.
    await recordLedgerBooks(approval, configuration);
    for await (const ids of pagesOf(approval.search, { statuses: ['pending'] }))
      await this.reviewEach(ids.flatMap((id) => operationIdOf(id) ?? []));
    this.reviewedRevision = revision;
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
    // The loop tries again, and reports what fails.
    if (stream === ACTIVATIONS.name) expiry.catchUp().catch(() => undefined);
  });
  const parts = allOf(
    await startWorker(
      approval,
      TOPICS.approvals,
      skippingObsoleteWakes(approval, (operationId) => expiry.review(operationId)),
    ),
    startLoop({ name: 'Ending outdated proposals', pauseMs: PAUSE_MS, logger }, () => expiry.catchUp()),
  );
  return {
    async stop() {
      stopListening();
      await parts.stop();
      await expiry.stop();
    },
  };
}
