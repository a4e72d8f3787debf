import { readsEarlier, type Configuration } from '@countersign/config';
import {
  fail,
  MAX_TASK_WRITES,
  NO_TASK,
  ok,
  parseDurationMs,
  taskOf,
  TOO_MANY_WRITES,
} from '@countersign/core';
import type { EarlierWrite, Json, Ledger, Moment, ProposalDetails, ProposalFacts } from '@countersign/core';
import type { RecordedMoment, Status } from '@countersign/core';
import { Spending, type Share } from '@countersign/rules';
import { ScratchMap } from './scratch.ts';

/** Whether a candidate's decisions depend on other proposals, so that a simulation must read those too. */
export const dependsOnPast = (candidate: Configuration): boolean =>
  candidate.document.limits.length > 0 || readsEarlier(candidate);

interface PastWrite {
  readonly taskId: string | undefined;
  readonly write: EarlierWrite;
  readonly shares: readonly Share[];
  readonly status: Status;
}

interface Started {
  readonly facts: ProposalFacts;
  readonly details: ProposalDetails | undefined;
  /** Missing if the candidate cannot judge the write. */
  readonly shares: readonly Share[] | undefined;
  readonly timeMs: number;
}

/** What tasks have done and limits have counted under a candidate, as of the event that a simulation has come to. */
export class SimulatedPast {
  readonly spending: Spending;
  private readonly ledgers = new ScratchMap<Ledger>();
  private readonly writes = new ScratchMap<PastWrite>();
  private readonly tasks = new ScratchMap<string[]>();
  /** By action. Until then a limit on it may have counted a write whose share is not known. */
  private readonly undercountedUntilMs = new Map<string, number>();

  /** The shares of the writes that an executor has reserved, and has not yet started. */
  private readonly reserved = new Map<string, readonly Share[]>();

  /** `isWhole` says that no operation was left out of the events. */
  constructor(
    private readonly candidate: Configuration,
    private readonly isWhole: boolean,
  ) {
    this.spending = new Spending(candidate, this.ledgers);
  }

  knowsSpending(action: string | null, nowMs: number): boolean {
    return this.isWhole && nowMs >= (this.undercountedUntilMs.get(action ?? '') ?? 0);
  }

  reserve(id: string, shares: readonly Share[]): void {
    this.reserved.set(id, shares);
  }

  /** As `spending`, with what others had reserved. Of two writes that race, the loser may be recorded first. */
  spendingMetBy(id: string, nowMs: number): Spending {
    const spending = this.spending.draft();
    for (const [other, shares] of this.reserved)
      if (other !== id) spending.count(shares, { id: other, status: 'approved', updatedAtMs: nowMs });
    return spending;
  }

  private taskOf(facts: ProposalFacts): string | undefined {
    return facts.undoes ? this.writes.get(facts.undoes)?.taskId : taskOf({ facts });
  }

  /** Undefined if some of the task's writes may not have been read. */
  earlierOf(
    facts: ProposalFacts,
    recorded: RecordedMoment | undefined,
    isAtWrite: boolean,
  ): Moment['earlier'] {
    const taskId = this.taskOf(facts);
    if (taskId === undefined) return facts.undoes && !this.isWhole ? undefined : fail(NO_TASK);
    const ids = this.tasks.get(taskId) ?? [];
    const { earlier: done, inDoubt = [] } = recorded ?? {};
    if (!this.isWhole && !(done && [...done, ...inDoubt].every((id) => ids.includes(id)))) return undefined;
    if (ids.length > MAX_TASK_WRITES) return fail(TOO_MANY_WRITES);
    // A write may have ended between a decision and its event. The record says how the decision saw it.
    const statusOf = ({ write: { id }, status }: PastWrite) =>
      !done ? status : done.includes(id) ? 'executed' : inDoubt.includes(id) ? 'unknown' : undefined;
    return ok(
      ids.flatMap((id): EarlierWrite[] => {
        const past = this.writes.get(id) as PastWrite;
        const status = statusOf(past);
        if (status === 'unknown' || (isAtWrite && status === 'executing'))
          return [{ ...past.write, result: undefined, doubt: 'unknown' }];
        return status === 'executed' ? [past.write] : [];
      }),
    );
  }

  /** For a write that has started, and that the candidate would not have denied. */
  start({ facts, details, shares, timeMs }: Started): void {
    const { proposalId: id, undoes } = facts;
    const action = facts.action ?? '';
    const taskId = facts.effect !== 'read' && readsEarlier(this.candidate) ? this.taskOf(facts) : undefined;
    const { targets, args } = taskId === undefined ? {} : (details?.review ?? {});
    const write = { id, action, timeMs, undoes, targets, args };
    this.writes.set(id, { taskId, write, shares: shares ?? [], status: 'approved' });
    const ids = taskId === undefined ? [] : (this.tasks.get(taskId) ?? []);
    if (taskId !== undefined && ids.length <= MAX_TASK_WRITES) this.tasks.set(taskId, [...ids, id]);
    for (const { actions, window } of shares ? [] : this.candidate.document.limits) {
      for (const name of actions.includes(action) ? actions : []) {
        const untilMs = Math.max(timeMs + parseDurationMs(window), this.undercountedUntilMs.get(name) ?? 0);
        this.undercountedUntilMs.set(name, untilMs);
      }
    }
  }

  /** Follows a write that has started to its new status. */
  follow(id: string, status: Status, timeMs: number, result: Json | undefined): void {
    if (status !== 'approved') this.reserved.delete(id);
    const past = this.writes.get(id);
    if (!past) return;
    this.spending.count(past.shares, { id, status, updatedAtMs: timeMs });
    const write = past.taskId === undefined ? past.write : { ...past.write, result };
    this.writes.set(id, { ...past, write, status });
  }

  close(): void {
    for (const map of [this.ledgers, this.writes, this.tasks]) map.close();
  }
}
