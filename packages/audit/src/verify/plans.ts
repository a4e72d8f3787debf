import { isFinal, isPlan, progressOf, reasonNotCovered, reasonNotItsTurn } from '@countersign/core';
import { isOverdue, operationIdOf, operationIdOfStream } from '@countersign/core';
import type { OperationStreamEvent, Proposal, Recorded } from '@countersign/core';
import type { Findings } from './findings.ts';

/** What is known of a plan's approval. `flaw` says what was wrong with it. */
export interface PlanApproval {
  readonly flaw?: string;
  readonly activationsAtFirstVote?: number;
}

/** A plan that has not ended, and its steps so far, each with the details that the rest of the verifier drops. */
interface OpenPlan extends PlanApproval {
  readonly plan: Proposal;
  readonly steps: (Proposal | undefined)[];
}

const REASONS: Readonly<Record<string, string>> = {
  not_in_plan: 'does not hold it at that place',
  plan_halted: 'had been halted',
  stale: 'showed another request or another state',
};

/** Follows plans through the log. It keeps only those that are open, so its memory does not grow with history. */
export class PlanChecker {
  private readonly open = new Map<string, OpenPlan>();
  /** In a selection of the log, the operations that are in it. A plan and its steps need not all be. */
  private readonly selected: Set<string> | undefined;

  constructor(
    private readonly findings: Findings,
    isWhole: boolean,
  ) {
    this.selected = isWhole ? undefined : new Set();
  }

  /** Throws if a plan's ending is untrue of its steps. */
  follow(proposal: Proposal, event: Recorded<OperationStreamEvent>, approval: PlanApproval): void {
    const { id, facts } = proposal;
    const detailsAfter = (known: Proposal | undefined) =>
      event.type === 'ProposalMade' ? event.payload : known?.details;
    if (isPlan(proposal)) {
      this.selected?.add(id);
      const { plan, steps = [] } = this.open.get(id) ?? {};
      if (!isFinal(proposal.status))
        return void this.open.set(id, {
          ...approval,
          steps,
          plan: { ...proposal, details: detailsAfter(plan) },
        });
      this.open.delete(id);
      if (plan?.status === 'running' && !this.selected) this.checkEnding(proposal, steps);
    }
    const open = facts.step && this.open.get(facts.step.planId);
    if (!facts.step || !open) return;
    const { index } = facts.step;
    const known = open.steps[index];
    if (progressOf(open.plan).turns[index]?.operationId !== operationIdOf(id) || (known && known.id !== id))
      return;
    const explanation = event.type === 'ExecutionSucceeded' ? event.payload : undefined;
    open.steps[index] = {
      ...proposal,
      details: detailsAfter(known),
      explanation: explanation ?? known?.explanation,
    };
  }

  private checkEnding(plan: Proposal, steps: OpenPlan['steps']): void {
    if (this.isDamaged(plan)) return;
    const doneCount = steps.filter((step) => step?.status === 'executed').length;
    const truth =
      doneCount === plan.facts.plan?.actions.length ? 'executed' : doneCount > 0 ? 'partial' : undefined;
    // A step's late success may come between the proposer's look at the steps and this event.
    if (steps.some((step) => step?.code === 'late_effect')) return;
    if (truth ? plan.status !== truth : ['executed', 'partial'].includes(plan.status))
      throw new Error(`it ends a plan as ${plan.status}, of whose steps ${doneCount} took effect`);
  }

  private isDamaged(plan: Proposal | undefined, planId = plan?.id ?? ''): boolean {
    const ids = [
      operationIdOf(planId),
      ...(plan ? progressOf(plan).turns.map((turn) => turn.operationId) : []),
    ];
    return [...this.findings.damagedStreams].some((stream) =>
      ids.includes(operationIdOfStream(stream) ?? ''),
    );
  }

  /** The open plan that a step names. `unseen` if the events at hand cannot show it. */
  planOf({ facts }: Proposal): OpenPlan | 'unseen' | undefined {
    const planId = facts.step?.planId;
    if (planId === undefined) return undefined;
    const open = this.open.get(planId);
    return (
      open ??
      (this.selected?.has(planId) === false || this.isDamaged(undefined, planId) ? 'unseen' : undefined)
    );
  }

  /** For a step that the events at hand can neither clear nor fault. */
  private passOver(): string | undefined {
    this.findings.gap('plan_unknown');
    return undefined;
  }

  /** Why the plan that a step claims did not let it start now. */
  reasonAgainstStart(proposal: Proposal, timeMs: number): string | undefined {
    const { facts, approval } = proposal;
    const planId = facts.step?.planId ?? (approval?.by.kind === 'plan' ? approval.by.id : '');
    const claim = `it claims to be a step of the plan ${planId}, which`;
    const open = this.planOf(proposal);
    if (open === 'unseen') return this.passOver();
    if (!open) return `${claim} was not running`;
    const { plan, flaw } = open;
    if (flaw !== undefined) return `${claim} was not approved: ${flaw}`;
    if (isOverdue(plan, timeMs)) return `${claim} had expired`;
    if (
      approval?.by.kind === 'plan' &&
      (approval.by.id !== planId || approval.stopsRevision !== plan.approval?.stopsRevision)
    )
      return `${claim} was approved otherwise than the step says`;
    const steps = Array.from(open.steps);
    const own = steps[facts.step?.index ?? 0];
    const before = steps.slice(0, facts.step?.index);
    if (before.includes(undefined) && (this.selected || this.isDamaged(plan))) return this.passOver();
    const run = { plan, steps, undos: [] };
    const isReadable = plan.details && own?.details && before.every((step) => step?.explanation);
    if (!isReadable) this.findings.gap('plan_unknown');
    const uncovered = isReadable
      ? reasonNotCovered(run, { ...proposal, details: own.details })
      : reasonNotItsTurn(run, proposal);
    return uncovered && `${claim} ${REASONS[uncovered.code] ?? uncovered.code}`;
  }
}
