import {
  ACTIVATIONS,
  activeStops,
  authorisationOf,
  budgetsPassedBy,
  claimsPlan,
  describeRequirement,
  evolveStops,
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
  writeOf,
} from '@countersign/core';
import type { Authorisation, Proposal, ProposalDetails, Stop, StopEvent } from '@countersign/core';
import { recordedOf } from '../recorded.ts';
import type { Entry } from '../source.ts';
import { unapproved, type Findings, type Violation } from './findings.ts';
import type { PlanApproval, PlanChecker } from './plans.ts';
import type { StandingChecker } from './standing.ts';

/** The verifier lists what budgets ask itself, since it may have to loosen that where it cannot know more. */
const withoutBudgets = (details: ProposalDetails): ProposalDetails => ({
  ...details,
  review: { ...details.review, overBudget: [] },
});

const NOBODY_INVOLVED = {
  review: { agent: { owner: null, onBehalfOf: null }, editors: [] },
} as unknown as ProposalDetails;

/** Says what was wrong with an approval or a start, by the stops and the activations that the log has shown so far. */
export class PermissionChecker {
  activations = 0;
  private stops = STOPS.kind.initial;

  constructor(
    private readonly logId: string,
    private readonly findings: Findings,
    private readonly standing: StandingChecker,
    private readonly plans: PlanChecker,
  ) {}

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
  }

  violationOfApproval(
    proposal: Proposal,
    own: Pick<PlanApproval, 'activationsAtFirstVote'>,
  ): Violation | undefined {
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

  violationOfStart(proposal: Proposal, entry: Entry): Violation | undefined {
    const { number, event } = entry;
    const against = claimsPlan(proposal) ? this.plans.reasonAgainstStart(proposal, event.timeMs) : undefined;
    if (against !== undefined) return unapproved(against);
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
      .filter((target) => facts.targetKeys.includes(hashedId(this.logId, 'target', target)));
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
}
