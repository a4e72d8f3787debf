import { movingFieldsOf, readsEarlier, readsMoment, type Configuration } from '@countersign/config';
import { isFinal, isOperationEventType, isoTime, isPlan, sameJson, TRANSITIONS } from '@countersign/core';
import type { Explanation, OperationEvent, ProposalDetails, ProposalFacts } from '@countersign/core';
import { asksMore, rejudge, type Rejudged, type Ruling } from '@countersign/rules';
import { detailsOf, factsOf, isProposalMade, matchesFilter, type Filter } from './filter.ts';
import { basisOf, isByLimit, isJudgedOut, recordedRuling, type Event } from './recorded-rulings.ts';
import { recordedOf } from './recorded.ts';
import { ScratchMap } from './scratch.ts';
import { dependsOnPast, SimulatedPast } from './simulated-past.ts';
import type { Entry, Source } from './source.ts';
import type { Report } from './verify/findings.ts';
import { Verification, type VerifyOptions } from './verify/verify.ts';

/** Denials that came from the request or the world of the moment, and would come under any configuration. */
const CIRCUMSTANCES = [
  'idempotency_key_required',
  'version_mismatch',
  'observation_failed',
  'target_changed',
  'target_unresolved',
];
/** These denials also depend on the moment if they came after the scope check, from a connector or from a symlink. */
const LATE_CIRCUMSTANCES = ['invalid_arguments', 'out_of_scope'];

interface Named {
  readonly id: string;
  readonly time: string;
  readonly agent: string;
  readonly action: string | null;
}

/** As it is printed. It has `would`, or else `unjudged` says why the candidate cannot judge it. */
export interface Difference extends Named {
  readonly was: Ruling;
  readonly would?: Ruling;
  readonly unjudged?: string;
  /** Present if only the decision just before the write differs: the time of that one. */
  readonly atWrite?: string;
}

export interface Simulation {
  readonly candidateHash: string;
  readonly unchanged: number;
  readonly changed: number;
  readonly unjudged: number;
  /** Judged with recorded observations, although the action has changed and might now look elsewhere. */
  readonly assumed: number;
  readonly verification: Report;
}

/** A proposal that has neither started nor ended. */
interface Waiting {
  readonly named: Named;
  readonly facts: ProposalFacts;
  /** They are kept only while a later event may need them. */
  readonly details: ProposalDetails | undefined;
  /** The filter takes it. Others are followed only for what they leave to limits and to their tasks. */
  readonly isChosen: boolean;
  /** Present once its first decision has been compared. */
  readonly first?: { readonly was: Ruling; readonly rejudged: Rejudged; readonly differs: boolean };
}

const UNCOUNTED = 'A limit decided it, and some of the writes that it counted were erased or not read.';

/** Follows the log's proposals, and judges each where it was judged: when it was made, and before its write. */
class Comparison {
  readonly counts = { unchanged: 0, changed: 0, unjudged: 0, assumed: 0 };
  private readonly waiting = new ScratchMap<Waiting>();
  private readonly past: SimulatedPast;

  constructor(
    private readonly candidate: Configuration,
    private readonly filter: Filter,
    isWhole: boolean,
  ) {
    this.past = new SimulatedPast(candidate, isWhole);
  }

  take(entry: Entry): Difference | undefined {
    if (!isOperationEventType(entry.event.type)) return undefined;
    if (isProposalMade(entry.event)) {
      this.note(entry);
      return undefined;
    }
    const event = recordedOf<OperationEvent>(entry);
    const [id, status] = [event.data.proposalId, TRANSITIONS[event.type].to];
    const waiting = this.waiting.get(id);
    const hasStarted = status === 'executing' || status === 'executed';
    let difference: Difference | undefined;
    if (waiting && !waiting.first) difference = this.compareFirst(waiting, event);
    else if (waiting && (hasStarted || isJudgedOut(event))) difference = this.compareAtWrite(waiting, event);
    if (hasStarted || isFinal(status)) this.waiting.delete(id);
    this.past.follow(id, status, event.timeMs, (event.payload as Explanation | undefined)?.result);
    return difference;
  }

  close(): void {
    this.waiting.close();
    this.past.close();
  }

  private note(entry: Entry): void {
    const facts = factsOf(entry);
    const { proposalId: id, agent, action } = facts;
    const isChosen = matchesFilter(this.filter, entry);
    // A plan has no decision of its own. Each step is judged when its turn comes.
    if (isPlan({ facts }) || !(isChosen || dependsOnPast(this.candidate))) return;
    const named = { id, time: isoTime(entry.event.timeMs), agent, action };
    this.waiting.set(id, { named, facts, details: detailsOf(entry), isChosen });
  }

  private rejudge({ facts, details, first }: Waiting, event: Event): Rejudged {
    const { moment: recorded, observed } = basisOf(event);
    const earlier = readsEarlier(this.candidate)
      ? this.past.earlierOf(facts, recorded, first !== undefined)
      : undefined;
    const moment = { nowMs: recorded?.nowMs ?? event.timeMs, earlier };
    return rejudge(this.candidate, facts, details, { moment, observed, spending: this.past.spending });
  }

  /** Whether the candidate may judge a write otherwise than it judged the proposal. */
  private mayChange({ facts }: Waiting): boolean {
    const action = this.candidate.actions.get(facts.action ?? '');
    if (!action) return false;
    return (
      dependsOnPast(this.candidate) ||
      readsMoment(this.candidate, action) ||
      movingFieldsOf(action).length > 0
    );
  }

  private differenceOf({ named, facts }: Waiting, event: Event, was: Ruling, rejudged: Rejudged): Difference {
    if (!rejudged.ok) return { ...named, was, unjudged: rejudged.reason };
    const isUncounted = isByLimit(event) && !this.past.knowsSpending(facts.action, event.timeMs);
    return { ...named, was, ...(isUncounted ? { unjudged: UNCOUNTED } : { would: rejudged.value.ruling }) };
  }

  /** Two denials count as the same, whatever their reasons. */
  private compareFirst(waiting: Waiting, event: Event): Difference | undefined {
    const was = recordedRuling(event);
    if (!was) return undefined;
    const { facts, isChosen } = waiting;
    const rejudged = this.rejudge(waiting, event);
    const { code = '' } = was;
    const wasProposers = was.decision === 'deny' && was.rules === undefined;
    const isCircumstance =
      CIRCUMSTANCES.includes(code) || (facts.targetKeys.length > 0 && LATE_CIRCUMSTANCES.includes(code));
    const would = rejudged.ok ? rejudged.value.ruling : undefined;
    const isSame =
      (wasProposers && (isCircumstance || facts.configurationHash === this.candidate.hash)) ||
      (would?.decision === was.decision && sameJson(would.asks, was.asks));
    const difference = isSame ? undefined : this.differenceOf(waiting, event, was, rejudged);
    const details = this.mayChange(waiting) ? waiting.details : undefined;
    this.waiting.set(facts.proposalId, { ...waiting, details, first: { was, rejudged, differs: !isSame } });
    if (!isChosen) return undefined;
    this.counts[outcomeOf(difference)]++;
    if (rejudged.ok && rejudged.value.isAssumed) this.counts.assumed++;
    return difference;
  }

  /** A proposal is listed once, so this reports only on one whose first decision would stay. */
  private compareAtWrite(waiting: Waiting, event: Event): Difference | undefined {
    const { facts, details, isChosen } = waiting;
    const first = waiting.first as NonNullable<Waiting['first']>;
    const rejudged = details ? this.rejudge(waiting, event) : first.rejudged;
    const [before, now] = [first.rejudged, rejudged].map((one) => (one.ok ? one.value : undefined));
    const heldBack = recordedRuling(event);
    const wouldDeny = before?.ruling.decision === 'deny' || now?.ruling.decision === 'deny';
    if (!heldBack && !wouldDeny && dependsOnPast(this.candidate))
      this.past.start({ facts, details, shares: now?.shares, timeMs: event.timeMs });
    if (event.type === 'ApprovalRequestedAgain')
      this.waiting.set(facts.proposalId, { ...waiting, first: { ...first, differs: true } });

    const wouldHoldBack = wouldDeny || asksMore(now?.requirements ?? [], before?.requirements ?? []);
    // Only the record shows which roles the voters held, and which of two racing writes had reserved first.
    const { configurationHash = facts.configurationHash } = event.data as { configurationHash?: string };
    const isSame =
      configurationHash === this.candidate.hash ||
      (rejudged.ok && wouldHoldBack === (heldBack !== undefined));
    if (!isChosen || first.differs || isSame) return undefined;
    const difference = this.differenceOf(waiting, event, heldBack ?? first.was, rejudged);
    this.counts.unchanged--;
    this.counts[outcomeOf(difference)]++;
    return { ...difference, atWrite: isoTime(event.timeMs) };
  }
}

const outcomeOf = (difference: Difference | undefined) =>
  !difference ? 'unchanged' : difference.would ? 'changed' : 'unjudged';

/**
 * As `simulate`, for entries that are verified already. Unless `isWhole`, they may begin in the middle of the log or
 * leave operations out.
 */
export async function* compareDecisions(
  entries: AsyncIterable<Entry>,
  candidate: Configuration,
  { filter = {}, isWhole }: { readonly filter?: Filter; readonly isWhole: boolean },
): AsyncGenerator<Difference, Omit<Simulation, 'verification'>> {
  const comparison = new Comparison(candidate, filter, isWhole);
  try {
    for await (const entry of entries) {
      const difference = comparison.take(entry);
      if (difference) yield difference;
    }
    return { candidateHash: candidate.hash, ...comparison.counts };
  } finally {
    comparison.close();
  }
}

/** Each recorded decision that `candidate` would make otherwise, or cannot judge. It calls no target. */
export async function* simulate(
  source: Source,
  candidate: Configuration,
  options: VerifyOptions & { readonly filter?: Filter } = {},
): AsyncGenerator<Difference, Simulation> {
  const verification = new Verification(source, options);
  const summary = yield* compareDecisions(verification.soundEntries(), candidate, {
    filter: options.filter,
    isWhole: source.isWhole,
  });
  return { ...summary, verification: verification.report() };
}
