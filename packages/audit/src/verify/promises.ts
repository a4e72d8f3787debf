import { digestOf, evolveOperation, findProposal, withEscalations } from '@countersign/core';
import type {
  Keyring,
  Operation,
  OperationStreamEvent,
  Proposal,
  ProposalDetails,
  Recorded,
} from '@countersign/core';
import { recordedOf } from '../recorded.ts';
import type { Entry } from '../source.ts';
import { BudgetExcesses } from './budgets.ts';
import { placeOf, unapproved, type Findings, type Violation } from './findings.ts';
import { PermissionChecker } from './permissions.ts';
import { PlanChecker } from './plans.ts';
import { StandingChecker } from './standing.ts';

/**
 * What the verifier has noted about a proposal. A violation becomes a fault only if the write was sent or took
 * effect, because the executor makes its last checks after recording the start.
 */
interface Marks {
  activationsAtFirstVote?: number;
  isRestored?: boolean;
  /** What was wrong with its approval or its first start. */
  violation?: Violation;
  resendViolation?: Violation;
}

/** Plain JSON, so that it can wait on disk for the operation's next event. */
export interface WatchedOperation {
  readonly operation: Operation;
  readonly marks: Readonly<Record<string, Marks>>;
}

export const UNWATCHED: WatchedOperation = { operation: [], marks: {} };

/** Keeps only the details that the checks of quorums, standing approvals and stops need. */
const essentialDetails = ({
  nonce,
  scope,
  review: { agent, editors, keptRequirements, overBudget, targets, action, boundSettings },
}: ProposalDetails) =>
  ({
    nonce,
    scope,
    review: { agent, editors, keptRequirements, overBudget, targets, action, boundSettings },
  }) as ProposalDetails;

/** Follows each proposal in the log's order, and reports an effect that was not permitted, or was a second one. */
export class PromiseChecker {
  private readonly excesses = new BudgetExcesses();
  private readonly standing: StandingChecker;
  private readonly plans: PlanChecker;
  private readonly permissions: PermissionChecker;

  constructor(
    private readonly keyring: Keyring,
    private readonly findings: Findings,
    isWholeLog: boolean,
  ) {
    this.standing = new StandingChecker(findings, isWholeLog);
    this.plans = new PlanChecker(findings, isWholeLog);
    this.permissions = new PermissionChecker(keyring.logId, findings, this.standing, this.plans);
  }

  close(): void {
    this.standing.close();
  }

  /** For authentic events outside operations. Throws if a snapshot of the stops is false. */
  note(entry: Entry, hash: string): void {
    this.permissions.note(entry, hash);
    this.standing.note(entry);
    this.excesses.note(entry);
  }

  /** Throws if the event cannot follow what came before it. */
  follow({ operation: before, marks: allMarks }: WatchedOperation, entry: Entry): WatchedOperation {
    const event = recordedOf<OperationStreamEvent>(entry);
    if (event.type === 'PayloadsErased')
      return { operation: evolveOperation(before, event), marks: allMarks };
    const { proposalId } = event.data;
    const details = event.type === 'ProposalMade' ? event.payload : undefined;
    const terms = event.type === 'VoteCast' ? event.payload?.standing : undefined;
    const slimmed = {
      ...event,
      payload: details ? essentialDetails(details) : terms && { standing: terms },
    } as Recorded<OperationStreamEvent>;
    const operation = evolveOperation(before, slimmed);
    const proposal = findProposal(operation, proposalId) as Proposal;
    const marks = { ...allMarks[proposalId] };
    const budgets = this.excesses.askedOf(proposal);
    // A read records no start.
    const isRun =
      event.type === 'ExecutionStarted' || (event.type === 'ExecutionSucceeded' && !proposal.execution);
    if (isRun && budgets.length > 0) {
      const requirements = [...proposal.requirements, ...withEscalations(budgets, proposal.requirements)];
      marks.violation ??= this.permissions.violationOfApproval({ ...proposal, requirements }, marks);
    }

    switch (event.type) {
      case 'ProposalMade':
        if (details && digestOf(details.nonce, details.review) !== event.data.digest) {
          throw new Error('its digest is not that of what it shows');
        }
        break;
      case 'VoteCast':
        marks.activationsAtFirstVote ??= this.permissions.activations;
        break;
      case 'ProposalAllowed':
      case 'ProposalApproved':
        marks.violation = this.permissions.violationOfApproval(proposal, marks);
        // What was wrong with a start that was given back says nothing about a new approval.
        marks.resendViolation = undefined;
        this.standing.noteApproval(proposal);
        break;
      case 'ExecutionStarted':
        if (findProposal(before, proposalId)?.execution)
          marks.resendViolation ??= this.permissions.violationOfStart(proposal, entry);
        else
          marks.violation ??=
            this.permissions.violationOfStart(proposal, entry) ?? this.standing.violationOfUse(proposal);
        break;
      case 'OutcomeBecameUnknown':
        marks.isRestored ||= this.keyring.keys.get(entry.event.keyId)?.signer === 'admin';
        // An executor listens only for the answer to something that it has sent.
        if (event.data.listeningUntilMs > 0)
          this.report(marks.violation ?? marks.resendViolation, entry, 'was sent');
        marks.resendViolation = undefined;
        break;
      case 'StartGranted':
        this.report(marks.violation ?? marks.resendViolation, entry, 'was handed to its agent');
        if (proposal.facts.effect !== 'read') this.findings.gap('performed_by_agent');
        break;
      case 'ExecutionSucceeded':
      case 'EffectConfirmed':
        this.checkEffect(operation, proposal, marks, entry);
        break;
      // None of these lets a write run or says that one did, so the lifecycle is all that they must keep to.
      case 'ProposalSuperseded':
      case 'ApprovalRequested':
      case 'ApprovalRequestedAgain':
      case 'ProposalDenied':
      case 'ProposalRejected':
      case 'ProposalCancelled':
      case 'ProposalExpired':
      case 'ProposalWentStale':
      case 'ProposalStopped':
      case 'ProposalPreviewed':
      case 'ExecutionDeferred':
      case 'ExecutionFailed':
      case 'EffectRuledOut':
      case 'DeadlineShortened':
      case 'ApprovalEscalated':
      case 'CallJoined':
      case 'CallLeft':
      case 'StartRequested':
      case 'StartRequestEnded':
      case 'OutcomeReported':
      case 'PlanStarted':
      case 'PlanStepBegan':
      case 'PlanHalted':
      case 'PlanWithdrawn':
      case 'PlanUndoSkipped':
      case 'PlanCompleted':
      case 'PlanEndedPartway':
      case 'PlanFailed':
        break;
    }
    this.plans.follow(proposal, event, {
      flaw: marks.violation?.why,
      activationsAtFirstVote: marks.activationsAtFirstVote,
    });
    return { operation, marks: { ...allMarks, [proposalId]: marks } };
  }

  private checkEffect(operation: Operation, proposal: Proposal, marks: Marks, entry: Entry): void {
    const { facts, approval, execution } = proposal;
    const report = (violation: Violation | undefined) => this.report(violation, entry, 'took effect');
    const other = operation.find(({ id, status }) => id !== proposal.id && status === 'executed');
    if (other)
      report({ code: 'second_effect', why: `${other.id} of the same operation had done so already` });
    // A plan sends nothing. An operator says whether it ran only after a restore.
    if (facts.plan && marks.isRestored) {
      this.findings.gap('restored');
      return;
    }
    if (facts.effect === 'read') {
      const uncounted = execution ? undefined : this.standing.violationOfUse(proposal);
      report(approval ? (marks.violation ?? uncounted) : unapproved('it had no approval'));
      return;
    }
    this.findings.counts.effects++;
    // Past the lease, another executor may merely have found out about the first attempt.
    const isRecovered = entry.event.timeMs >= (execution?.leaseUntilMs ?? Infinity);
    if (!execution && marks.isRestored && entry.event.type === 'EffectConfirmed')
      this.findings.gap('restored');
    else if (!execution) report(unapproved('no start consumed an approval'));
    else if (!marks.violation && marks.resendViolation && isRecovered) this.findings.gap('resend_unknown');
    else report(marks.violation ?? marks.resendViolation);
  }

  private report(violation: Violation | undefined, entry: Entry, what: string): void {
    const proposalId = entry.event.data.proposalId as string;
    if (violation)
      this.findings.fault(
        violation.code,
        placeOf(entry),
        `Proposal ${proposalId} ${what}, but ${violation.why}.`,
      );
  }
}
