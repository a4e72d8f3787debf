import {
  ACTIVATIONS,
  activeStops,
  authorisationOf,
  budgetsPassedBy,
  describeRequirement,
  digestOf,
  evolveOperation,
  evolveStops,
  findProposal,
  hashedId,
  isOverdue,
  lineageOf,
  nameAsker,
  requireTrueSnapshot,
  standingIdUsedBy,
  stopCovers,
  STOPS,
  stopsBefore,
  stopsLiftedSince,
  unmetBy,
  withEscalations,
  writeOf,
} from '@countersign/core';
import type {
  Authorisation,
  Keyring,
  Operation,
  OperationStreamEvent,
  Proposal,
  ProposalDetails,
  Recorded,
  Stop,
  StopEvent,
} from '@countersign/core';
import { recordedOf } from '../recorded.ts';
import type { Entry } from '../source.ts';
import { BudgetExcesses } from './budgets.ts';
import { placeOf, type Findings, type Violation } from './findings.ts';
import { claimsPlan, PlanChecker } from './plans.ts';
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

/** The verifier lists what budgets ask itself, since it may have to loosen that where it cannot know more. */
const withoutBudgets = (details: ProposalDetails): ProposalDetails => ({
  ...details,
  review: { ...details.review, overBudget: [] },
});

const NOBODY_INVOLVED = {
  review: { agent: { owner: null, onBehalfOf: null }, editors: [] },
} as unknown as ProposalDetails;

const unapproved = (why: string): Violation => ({ code: 'unapproved_effect', why });

/** Checks, in the log's order, that each effect was approved, in time, alone, and under no stop. */
export class PromiseChecker {
  private stops = STOPS.kind.initial;
  private activations = 0;
  private readonly excesses = new BudgetExcesses();
  private readonly standing: StandingChecker;
  private readonly plans: PlanChecker;

  constructor(
    private readonly keyring: Keyring,
    private readonly findings: Findings,
    isWholeLog: boolean,
  ) {
    this.standing = new StandingChecker(findings, isWholeLog);
    this.plans = new PlanChecker(findings, isWholeLog);
  }

  close(): void {
    this.standing.close();
  }

  /** For authentic events outside operations. Throws if a snapshot of the stops is false. */
  note(entry: Entry, hash: string): void {
    const { stream } = entry.event;
    const stops = lineageOf(stream) === STOPS.name ? stopsBefore(this.stops, stream) : undefined;
    if (stops) {
      const event = recordedOf<StopEvent>(entry, hash);
      if (event.type === 'SnapshotTaken') requireTrueSnapshot(stops, event);
      // An erasure changes nothing here: the payload that it removed was missing when its stop was read.
      else if (event.type !== 'ReasonErased') this.stops = evolveStops(stops, event);
    }
    if (lineageOf(stream) === ACTIVATIONS.name) this.activations++;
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
      marks.violation ??= this.violationOfApproval({ ...proposal, requirements }, marks);
    }

    switch (event.type) {
      case 'ProposalMade':
        if (details && digestOf(details.nonce, details.review) !== event.data.digest) {
          throw new Error('its digest is not that of what it shows');
        }
        break;
      case 'VoteCast':
        marks.activationsAtFirstVote ??= this.activations;
        break;
      case 'ProposalAllowed':
      case 'ProposalApproved':
        marks.violation = this.violationOfApproval(proposal, marks);
        // What was wrong with a start that was given back says nothing about a new approval.
        marks.resendViolation = undefined;
        this.standing.noteApproval(proposal);
        break;
      case 'ExecutionStarted':
        if (findProposal(before, proposalId)?.execution)
          marks.resendViolation ??=
            this.violationOfPlan(proposal, entry) ?? this.violationOfStart(proposal, entry);
        else
          marks.violation ??=
            this.violationOfPlan(proposal, entry) ??
            this.violationOfStart(proposal, entry) ??
            this.standing.violationOfUse(proposal);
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

  private violationOfPlan(proposal: Proposal, { event }: Entry): Violation | undefined {
    const why = claimsPlan(proposal) ? this.plans.reasonAgainstStart(proposal, event.timeMs) : undefined;
    return why === undefined ? undefined : unapproved(why);
  }

  private violationOfApproval(proposal: Proposal, own: Marks): Violation | undefined {
    const { requirements, details, votes, approval } = proposal;
    if ((approval?.stopsRevision ?? -1) > this.stops.revision) {
      return unapproved('its approval claims to have come after stops that were not yet recorded');
    }
    if (standingIdUsedBy(proposal) !== undefined) return this.standing.violationOfApproval(proposal);
    const open = approval?.by.kind === 'plan' ? this.plans.planOf(proposal) : undefined;
    // A plan that is missing is named when the step starts.
    if (approval?.by.kind === 'plan' && typeof open !== 'object') return undefined;
    const { plan, ...marks } = typeof open === 'object' ? open : { ...own, plan: undefined };
    const voters = (plan?.votes ?? votes).map(({ voter }) => voter);
    const authorisation: Authorisation = plan
      ? { by: 'plan', plan: { ...plan, details: plan.details ?? details ?? NOBODY_INVOLVED }, voters }
      : authorisationOf(proposal, voters);
    if (!details && requirements.length > 0) this.findings.gap('voters_unknown');
    // Without the details, the requester is known only where a handoff's own token voted.
    const isKnown = details !== undefined || voters.some(({ handoffId }) => handoffId !== null);
    const checkable = [...requirements, ...budgetsPassedBy(proposal)].map((asked) =>
      details || (isKnown && asked.role === null) ? asked : { ...asked, byRequester: false },
    );
    const known = {
      ...proposal,
      requirements: [],
      details: details ? withoutBudgets(details) : NOBODY_INVOLVED,
    };
    const [unmet] = unmetBy(authorisation, checkable, known);
    if (!unmet) return undefined;
    // A vote records the roles held when it was cast, but counts with those held at the approval.
    const rolesMayDiffer = (marks.activationsAtFirstVote ?? this.activations) < this.activations;
    const anyRole = checkable.map((asked) => ({ ...asked, role: null }));
    if (rolesMayDiffer && unmetBy(authorisation, anyRole, known).length === 0) {
      this.findings.gap('roles_changed');
      return undefined;
    }
    return unapproved(
      `the ${nameAsker(unmet)} needs ${describeRequirement(unmet)}, and the votes do not meet that`,
    );
  }

  private violationOfStart(proposal: Proposal, entry: Entry): Violation | undefined {
    const { number, event } = entry;
    const { approval, details, facts } = proposal;
    if (!approval) return unapproved(`it had no approval at its start, event ${number}`);
    if (isOverdue(proposal, event.timeMs))
      return unapproved(`its approval had expired by its start, event ${number}`);
    const write = writeOf(proposal);
    const barring = (some: readonly Stop[], targets = write.targets) =>
      some.find(({ scope }) => stopCovers(scope, { ...write, targets }));
    const stops = [...stopsLiftedSince(this.stops, approval.stopsRevision), ...activeStops(this.stops)];
    const known = stops.filter(({ lacksTarget }) => !lacksTarget);
    // Without the details, the first release's unkeyed hash of a target can still be compared with a stop's.
    const hashed = (details ? [] : known)
      .flatMap(({ scope }) => scope.target ?? [])
      .filter((target) => facts.targetKeys.includes(hashedId(this.keyring.logId, 'target', target)));
    const stop = barring(known, details?.review.targets ?? hashed);
    if (stop)
      return {
        code: 'effect_under_stop',
        why: `its start, event ${number}, is under the stop ${stop.stopId}`,
      };
    const uncompared = stops
      .filter(({ lacksTarget }) => lacksTarget ?? !details)
      .map((other) => ({ ...other, scope: { ...other.scope, target: undefined } }));
    if (barring(uncompared)) this.findings.gap('targets_unknown');
    return this.standing.violationOfStart(proposal, this.stops, entry);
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
