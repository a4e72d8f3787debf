import type { Message } from '@countersign/bus';
import { nextWorkIn, operationIdOf, operationStream, passOverDamage } from '@countersign/core';
import { TimeSlicer } from '@countersign/process';
import { GRACE_MS, TOPIC_OF, type DuePlace, type OpenProposal } from '@countersign/work';
import type { Projector } from './projector.ts';

const BATCH_SIZE = 100;
const MAX_PAUSE_MS = 5 * 60_000;
/** While very many proposals are overdue, they are gone through less often: 10,000 once a second. */
const PAUSE_MS_FOR_EACH_OVERDUE = 0.1;
/** An event that is dated further ahead was recorded by a clock that ran ahead, so its time is not waited for. */
const MAX_CLOCK_SKEW_MS = 3000;

/** An unknown outcome may last for days, and so may a plan that waits for one. They are woken less and less often. */
function nextWakeMs({ status, updatedAtMs }: OpenProposal, nowMs: number): number {
  const mayLast = status === 'unknown' || status === 'running';
  const backOffMs = mayLast ? Math.min(Math.abs(nowMs - updatedAtMs) / 4, MAX_PAUSE_MS) : 0;
  return nowMs + Math.max(GRACE_MS, backOffMs);
}

/**
 * Wakes the next service for each open proposal that is due, because a message was lost, a deadline or a lease has
 * passed, or its outcome is unknown. It works from whatever the open work holds, and never waits for that to catch up.
 */
export class Sweep {
  /**
   * When each overdue proposal is woken again. Processes that share the open work may each have a bus of their own, so
   * each keeps this to itself.
   */
  private readonly nextWakes = new Map<string, { readonly revision: number; readonly atMs: number }>();
  private sweptUntilMs = -Infinity;
  private nextFullSweepMs = -Infinity;

  constructor(private readonly projector: Pick<Projector, 'openWork' | 'reader' | 'bus' | 'world'>) {}

  async run(signal?: AbortSignal): Promise<void> {
    const { openWork, bus, world } = this.projector;
    const nowMs = world.nowMs();
    const wasSetBack = nowMs < this.sweptUntilMs;
    if (wasSetBack) this.nextWakes.clear();
    const isFull = nowMs >= this.nextFullSweepMs || wasSetBack;
    const overdueIds = new Set<string>();
    const slicer = new TimeSlicer();
    const wakeFrom = async (wakeAtMs: number, batchAfter: (after: DuePlace) => OpenProposal[]) => {
      let after: DuePlace | undefined = { wakeAtMs, proposalId: '' };
      while (after && !signal?.aborted) {
        const overdue = batchAfter(after);
        for (const { proposalId } of overdue) overdueIds.add(proposalId);
        const woken = overdue.filter((proposal) => this.takeTurn(proposal, nowMs));
        if (woken.length > 0)
          await bus.publish((await Promise.all(woken.map((one) => this.wakeFor(one)))).flat());
        after = overdue[BATCH_SIZE - 1];
        if (after) await slicer.rest();
      }
    };
    await wakeFrom(isFull ? -Infinity : this.sweptUntilMs, (after) => openWork.due(after, nowMs, BATCH_SIZE));
    if (isFull)
      await wakeFrom(nowMs + GRACE_MS + MAX_CLOCK_SKEW_MS, (after) => openWork.dueAtOnce(after, BATCH_SIZE));
    if (signal?.aborted) return;
    this.sweptUntilMs = nowMs;
    if (!isFull) return;
    this.nextFullSweepMs = nowMs + overdueIds.size * PAUSE_MS_FOR_EACH_OVERDUE;
    for (const id of this.nextWakes.keys()) if (!overdueIds.has(id)) this.nextWakes.delete(id);
  }

  /** Whether to wake an overdue proposal now. If so, its next wake is scheduled. */
  private takeTurn(proposal: OpenProposal, nowMs: number): boolean {
    const { proposalId, revision } = proposal;
    const next = this.nextWakes.get(proposalId);
    if (next?.revision === revision && nowMs < next.atMs) return false;
    this.nextWakes.set(proposalId, { revision, atMs: nextWakeMs(proposal, nowMs) });
    return true;
  }

  private async wakeFor({ proposalId, revision, status, lane }: OpenProposal): Promise<Message[]> {
    const stream = operationStream(operationIdOf(proposalId) ?? '').name;
    if (this.projector.reader.setAside.has(stream)) {
      await this.projector.openWork.forget(proposalId);
      return [];
    }
    // One damaged stream must not keep the others waiting.
    const last = await this.projector.reader.store.entryAt(stream, revision).catch(passOverDamage);
    const work = nextWorkIn(status);
    if (!last || !work || last.isMisplaced) return [];
    const key = work.service === 'executor' ? (lane ?? proposalId) : stream;
    return [{ topic: TOPIC_OF[work.service], key, event: last.event }];
  }
}
