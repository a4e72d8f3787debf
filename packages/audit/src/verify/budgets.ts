import { fitsLedger, isFinal, roundOf } from '@countersign/core';
import type { LimitEvent, Proposal, Requirement } from '@countersign/core';
import { recordedOf } from '../recorded.ts';
import type { Entry } from '../source.ts';

interface Excess {
  readonly round: number;
  readonly budget: Requirement;
}

/** Knows which open writes took more than a budget had left. Each of those needs that budget's votes to run. */
export class BudgetExcesses {
  private readonly byProposal = new Map<string, readonly Excess[]>();

  /** For authentic events outside operations. */
  note(entry: Entry): void {
    if (entry.event.type !== 'LimitReserved') return;
    const { data, payload: ledger } = recordedOf<LimitEvent>(entry);
    const { proposalId, budget, overBudgetInRound } = data;
    if (!budget?.limit) return;
    // While the ledger is not erased, the executor's word is not needed.
    const isOver = ledger && !fitsLedger(ledger, 0, budget.limit.max);
    const held = ledger?.reserved.find((one) => one.proposalId === proposalId);
    const round = isOver ? (held?.round ?? 0) : overBudgetInRound;
    if (round === undefined) return;
    this.byProposal.set(proposalId, [...(this.byProposal.get(proposalId) ?? []), { round, budget }]);
  }

  /** What the budgets ask that the proposal has passed since it last went back to people. It is forgotten once it has ended. */
  askedOf(proposal: Proposal): Requirement[] {
    const excesses = this.byProposal.get(proposal.id) ?? [];
    if (isFinal(proposal.status)) this.byProposal.delete(proposal.id);
    return excesses.flatMap(({ round, budget }) => (round === roundOf(proposal) ? budget : []));
  }
}
