import { requirementOf, rulesAndBudgetsOf, type Configuration } from '@countersign/config';
import { comingEscalations, IntegrityError, isJsonArray, isJsonObject, TOKENS } from '@countersign/core';
import type { Proposal, SignedEvent } from '@countersign/core';
import { validVoters } from '@countersign/identity';
import { commandProposal, loadProposal } from '@countersign/log';
import { startLoop, TimeSlicer, type RunningService } from '@countersign/process';
import { pagesOf } from '@countersign/search';
import type { Approval } from './approval.ts';

const PAUSE_MS = 250;

const escalatingRulesOf = ({ document }: Configuration) =>
  rulesAndBudgetsOf(document).filter(({ escalate, shadow }) => escalate && !shadow);

/** Records the escalations that are due, and returns when the next one is. */
export async function escalateIfDue(
  approval: Approval,
  configuration: Configuration,
  proposal: Proposal,
): Promise<number | undefined> {
  if (!proposal.requirements.some(({ escalate }) => escalate)) return undefined;
  const tokens = await approval.reader.load(TOKENS);
  const configured = escalatingRulesOf(configuration).map(requirementOf);
  const nowMs = approval.world.nowMs();
  const factsOf = (one: Proposal) => ({
    validVoters: validVoters(one, configuration, tokens),
    configured,
    nowMs,
  });
  const dueTimesMs = comingEscalations(proposal, factsOf(proposal)).map(({ dueMs }) => dueMs);
  if (dueTimesMs.some((dueMs) => dueMs <= nowMs))
    await commandProposal(approval, proposal.id, (latest) => ({ type: 'Escalate', ...factsOf(latest) }));
  return dueTimesMs.sort((left, right) => left - right).find((dueMs) => dueMs > nowMs);
}

const asksWithEscalation = ({ data: { requirements } }: SignedEvent) =>
  isJsonArray(requirements) && requirements.some((asked) => isJsonObject(asked) && asked.escalate);

/** Keeps the times in memory only, since a search of the pending proposals finds them all again. */
class EscalationTimer {
  private readonly dueMsById = new Map<string, number>();
  private needsSearch = true;
  /** Whether the search index lacked a part of the log at the last search. */
  private wasPartial = false;

  constructor(private readonly approval: Approval) {}

  note(event: SignedEvent): void {
    const { proposalId } = event.data;
    // After either of these, a rule that was met may lack a vote again.
    if (event.type === 'ConfigurationActivated' || event.type === 'TokensRevoked') this.needsSearch = true;
    else if (typeof proposalId === 'string' && asksWithEscalation(event)) this.dueMsById.set(proposalId, 0);
  }

  async work(signal: AbortSignal): Promise<void> {
    const { configuration: held, search, world } = this.approval;
    if (this.dueMsById.size === 0 && escalatingRulesOf(held.latest).length === 0) return;
    const slicer = new TimeSlicer();
    for (const [id, dueMs] of this.dueMsById) {
      if (signal.aborted) return;
      if (dueMs > world.nowMs()) continue;
      const configuration = await held.active();
      if (!configuration) return;
      await this.attendTo(id, configuration);
      await slicer.rest();
    }
    if (this.needsSearch || (this.wasPartial && search.isComplete())) await this.findPending();
  }

  private async attendTo(id: string, configuration: Configuration): Promise<void> {
    this.dueMsById.delete(id);
    try {
      const found = await loadProposal(this.approval.reader, id);
      const nextMs = found && (await escalateIfDue(this.approval, configuration, found.proposal));
      if (nextMs !== undefined && !this.dueMsById.has(id)) this.dueMsById.set(id, nextMs);
    } catch (error) {
      // One damaged stream must not keep the others waiting.
      if (error instanceof IntegrityError) return;
      this.dueMsById.set(id, 0);
      throw error;
    }
  }

  private async findPending(): Promise<void> {
    const { search } = this.approval;
    this.needsSearch = false;
    this.wasPartial = !search.isComplete();
    try {
      for await (const ids of pagesOf(search, { statuses: ['pending'], acceptsPartial: true }))
        for (const id of ids) this.dueMsById.set(id, 0);
    } catch (error) {
      this.needsSearch = true;
      throw error;
    }
    this.wasPartial ||= !search.isComplete();
  }
}

/** Reads nothing unless a rule escalates. */
export function startEscalation(approval: Approval): RunningService {
  const timer = new EscalationTimer(approval);
  const stopListening = approval.watcher.onEvent((event) => timer.note(event));
  const loop = startLoop({ name: 'Escalating', pauseMs: PAUSE_MS, logger: approval.logger }, (signal) =>
    timer.work(signal),
  );
  return {
    stop() {
      stopListening();
      return loop.stop();
    },
  };
}
