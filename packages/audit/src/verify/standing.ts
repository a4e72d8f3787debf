import {
  findEntry,
  hashTerms,
  isRevoked,
  lapseOf,
  lineageOf,
  STANDING,
  STANDING_USES,
  standingApprovalOf,
  standingIdOf,
  standingIdUsedBy,
  standingKeyOf,
  STOPS,
  stopsLiftedSince,
  TOKENS,
  unmetBy,
} from '@countersign/core';
import type {
  Proposal,
  ProposalDetails,
  Requirement,
  StandingEvent,
  StandingLapse,
  StandingState,
  StandingUseEvent,
  StandingUses,
  Stop,
  Stops,
  TokenEvent,
} from '@countersign/core';
import { recordedOf } from '../recorded.ts';
import { ScratchMap } from '../scratch.ts';
import type { Entry } from '../source.ts';
import { placeOf, type Findings, type Violation } from './findings.ts';

const LAPSES: Readonly<Record<StandingLapse, string>> = {
  withdrawn: 'had been ended',
  expired: 'had expired',
  used_up: 'was used up',
  stopped: 'had been ended by a stop',
  authority_lost: 'had lost a giver',
  redefined: 'had been ended by a change of the configuration',
  erased: 'had other terms than were voted for',
};

const NO_DETAILS = {
  nonce: '',
  scope: [],
  review: { agent: { owner: null, onBehalfOf: null }, editors: [], targets: [] },
} as unknown as ProposalDetails;

/** A proposal with only its public parts, so that a check of its private ones passes. */
const publicPartOf = (proposal: Proposal): Proposal => ({
  ...proposal,
  details: NO_DETAILS,
  requirements: proposal.requirements.map((asked): Requirement => ({ ...asked, byRequester: false })),
  votes: proposal.votes.map(({ voter, timeMs, standing }) => ({
    timeMs,
    voter: { ...voter, handoffId: null },
    standing: standing && { ...standing, termsHash: hashTerms('', {}) },
  })),
});

/** Leaves out the stops whose target was erased, since they would seem to cover every target. */
function comparable(stops: Stops, { approval }: Proposal): Stops {
  const isKnown = ({ lacksTarget }: Stop) => !lacksTarget;
  const lifted = stopsLiftedSince(stops, approval?.stopsRevision ?? -1)
    .filter(isKnown)
    .reverse();
  return { ...stops, active: stops.active.filter(isKnown), lifted: stops.lifted.clear().concat(lifted) };
}

/**
 * Checks each write that cites a standing approval. A rule's `same` and a giver's `when` need the configuration, so like
 * the rules' own conditions they rest on the word of policy and the executor.
 */
export class StandingChecker {
  private readonly origins = new ScratchMap<Proposal>();
  private readonly uses = new ScratchMap<StandingUses>();
  private register = STANDING.kind.initial;
  private revoked = TOKENS.kind.initial.revoked;

  /** A selection of the log may lack a standing approval's origin, and lacks its uses and its end. */
  constructor(
    private readonly findings: Findings,
    private readonly isWholeLog: boolean,
  ) {}

  /** For authentic events outside operations. Snapshots are passed over, so that a false one hides nothing. */
  note(entry: Entry): void {
    const { type, stream } = entry.event;
    if (type === 'StandingUsed') this.noteUse(entry);
    else if (lineageOf(stream) === STANDING.name && type !== 'SnapshotTaken')
      this.register = STANDING.kind.evolve(this.register, recordedOf<StandingEvent>(entry));
    else if (type === 'TokensRevoked') {
      const { data } = recordedOf<Extract<TokenEvent, { type: 'TokensRevoked' }>>(entry);
      this.revoked = this.revoked.union(data.tokenIds);
    }
  }

  private noteUse(entry: Entry): void {
    const event = recordedOf<Extract<StandingUseEvent, { type: 'StandingUsed' }>>(entry);
    const { standingId, usedBy } = event.data;
    const uses = STANDING_USES.evolve(this.uses.get(standingId) ?? STANDING_USES.initial, event);
    this.uses.set(standingId, uses);
    const origin = this.origins.get(standingId);
    const maxUses = (origin && standingApprovalOf(origin)?.maxUses) ?? Infinity;
    if (uses.count <= maxUses) return;
    const message = `Proposal ${usedBy} took use ${uses.count} of the standing approval ${standingId}, which allows ${maxUses}.`;
    this.findings.fault('standing_overdrawn', placeOf(entry), message);
  }

  /** For each proposal that people approve. */
  noteApproval(proposal: Proposal): void {
    if (standingApprovalOf(proposal)) this.origins.set(standingIdOf(proposal.id), proposal);
  }

  /** The standing approval that a write cites as it was when given, and the write to compare it with. */
  private asGiven(cited: Proposal) {
    const recorded = this.origins.get(standingIdUsedBy(cited) ?? '');
    if (!recorded) return undefined;
    const isWhole =
      Boolean(recorded.details && cited.details) &&
      recorded.votes.every((vote) => !vote.standing || vote.standingTerms);
    const [origin, write] = isWhole ? [recorded, cited] : [publicPartOf(recorded), publicPartOf(cited)];
    const standing = standingApprovalOf(origin);
    if (!standing) return undefined;
    const state: StandingState = {
      ...standing,
      givers: standing.votes.map(({ voter }) => voter),
      entry: { standingId: standing.id, key: standingKeyOf(origin.facts), untilMs: Infinity },
      uses: STANDING_USES.initial,
      stops: STOPS.kind.initial,
      tokens: TOKENS.kind.initial,
      nowMs: -Infinity,
    };
    return { state, write, isWhole };
  }

  private covers(standing: StandingState, write: Proposal): boolean {
    return (
      unmetBy({ by: 'standing', standing, meetsConditions: true }, write.requirements, write).length === 0
    );
  }

  /** Whether it could ever have covered the write. It may end between policy's reading and this event. */
  violationOfApproval(proposal: Proposal): Violation | undefined {
    const given = this.asGiven(proposal);
    if (!this.isWholeLog) this.findings.gap('standing_not_selected');
    if (!given && !this.isWholeLog) return undefined;
    if (given && !given.isWhole) this.findings.gap('standing_terms_unknown');
    if (given && this.covers(given.state, given.write)) return undefined;
    const fault = given ? 'does not cover it' : 'was never given';
    return { code: 'forged_standing', why: `its standing approval ${standingIdUsedBy(proposal)} ${fault}` };
  }

  /** For a first start, or for a read that has succeeded without one. */
  violationOfUse(proposal: Proposal): Violation | undefined {
    const standingId = standingIdUsedBy(proposal);
    if (standingId === undefined || !this.isWholeLog) return undefined;
    const uses = this.uses.get(standingId) ?? STANDING_USES.initial;
    // A read is counted before it is sent, and any number of later uses may come before its answer.
    const mayBeForgotten = proposal.facts.effect === 'read' && uses.count > uses.latest.length;
    return uses.latest.includes(proposal.id) || mayBeForgotten
      ? undefined
      : { code: 'standing_overdrawn', why: `no use of its standing approval ${standingId} was counted` };
  }

  violationOfStart(proposal: Proposal, stops: Stops, { number, event }: Entry): Violation | undefined {
    const given = this.asGiven(proposal);
    if (!given || !this.isWholeLog) return undefined;
    const { id, givers, origin } = given.state;
    const state = {
      ...given.state,
      givers: givers.filter((giver) => !isRevoked(giver, { revoked: this.revoked })),
      entry: findEntry(this.register, { standingId: id, key: standingKeyOf(origin.facts) }),
      stops: comparable(stops, origin),
      nowMs: event.timeMs,
    };
    if (this.covers(state, given.write)) return undefined;
    const lapse = lapseOf(state);
    const fault = lapse ? LAPSES[lapse] : 'no longer covered it';
    return {
      code: 'unapproved_effect',
      why: `its standing approval ${id} ${fault} by its start, event ${number}`,
    };
  }

  close(): void {
    this.origins.close();
    this.uses.close();
  }
}
