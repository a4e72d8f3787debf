import { movingFieldsOf, readsEarlier, readsMoment, type Configuration } from '@countersign/config';
import { isFinal, isOperationEventType, isoTime, isPlan, PLAN_ACTION, sameJson } from '@countersign/core';
import { isLedger, TRANSITIONS, type LimitEvent } from '@countersign/core';
import type { Explanation, OperationEvent, ProposalDetails, ProposalFacts } from '@countersign/core';
import { asksMore, rejudge, rejudgePlan, type Rejudged, type Ruling } from '@countersign/rules';
import { actionsOf, detailsOf, factsOf, isProposalMade, matchesFilter, type Filter } from './filter.ts';
import { basisOf, isByLimit, isJudgedOut, isStaleByState, recordedRuling } from './recorded-rulings.ts';
import { rulingAtWrite, type Event } from './recorded-rulings.ts';
import { recordedOf } from './recorded.ts';
import { ScratchMap } from './scratch.ts';
import { dependsOnPast, SimulatedPast } from './simulated-past.ts';
import type { Entry, Source } from './source.ts';
import type { Report } from './verify/findings.ts';
import { Verification, type VerifyOptions } from './verify/verify.ts';

/** Denials that came from the request or the world of the moment, and would come under any configuration. */
const CIRCUMSTANCES = [
  'idempotency_key_required',
  'duplicate',
  'plan_too_large',
  'version_mismatch',
  'observation_failed',
  'target_changed',
  'target_unresolved',
];
/** These denials also depend on the moment if they came after the scope check, from a connector, a symlink or another step. */
const LATE_CIRCUMSTANCES = ['invalid_arguments', 'out_of_scope', 'not_plannable'];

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
  /** Present once its first decision has been compared. If it went back to people, that decision takes its place. */
  readonly first?: { readonly was: Ruling; readonly rejudged: Rejudged; readonly differs: boolean };
  /** How it differs, if it was let through unasked. That is not listed yet, since a limit may still hold it back. */
  readonly unlisted?: Difference;
}

const UNCOUNTED = 'A limit decided it, and some of the writes that it counted were erased or not read.';

const STATE_UNRECORDED =
  'It went stale, and the candidate lets more fields move, but the state at its write was not recorded.';

/** Two denials count as the same, whatever their reasons. A step that a budget holds back records only what its plan left unmet. */
function isSameRuling({ facts }: Waiting, event: Event, was: Ruling, rejudged: Rejudged): boolean {
  if (!rejudged.ok || rejudged.value.ruling.decision !== was.decision) return false;
  const [{ asks: asked = [] }, { asks = [] }] = [was, rejudged.value.ruling];
  return facts.step && isByLimit(event) ? asked.every((one) => asks.includes(one)) : sameJson(asks, asked);
}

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
    if (isLedger(entry.event)) this.noteReserved(recordedOf<LimitEvent>(entry).data.proposalId);
    if (!isOperationEventType(entry.event.type)) return undefined;
    if (isProposalMade(entry.event)) {
      this.note(entry);
      return undefined;
    }
    const event = recordedOf<OperationEvent>(entry);
    const [id, status] = [event.data.proposalId, TRANSITIONS[event.type].to];
    const waiting = this.waiting.get(id);
    const hasStarted = status === 'executing' || status === 'executed';
    // A plan that starts is done with. Its steps are proposals of their own.
    const isOver = hasStarted || status === 'running' || isFinal(status);
    const isPlanDenied = waiting && isPlan(waiting) && event.type === 'ProposalDenied';
    let difference: Difference | undefined;
    if (waiting && !waiting.first) difference = this.compareFirst(waiting, event);
    else if (waiting && (hasStarted || isPlanDenied || isJudgedOut(event)))
      difference = this.compareAtWrite(waiting, event);
    else if (waiting && isOver) difference = waiting.unlisted ?? this.doubtStale(waiting, event);
    if (isOver) this.waiting.delete(id);
    this.past.follow(id, status, event.timeMs, (event.payload as Explanation | undefined)?.result);
    return difference;
  }

  /** The differences of the writes that had not started when the log ended. */
  *rest(): Generator<Difference> {
    for (const [, { unlisted }] of this.waiting.entries()) if (unlisted) yield unlisted;
  }

  close(): void {
    this.waiting.close();
    this.past.close();
  }

  private note(entry: Entry): void {
    const facts = factsOf(entry);
    const { proposalId: id, agent } = facts;
    const isChosen = matchesFilter(this.filter, entry);
    // A plan leaves nothing to limits or to its task. Its steps do.
    if (!isChosen && (isPlan({ facts }) || !dependsOnPast(this.candidate))) return;
    const action = isPlan({ facts }) ? PLAN_ACTION : facts.action;
    const named = { id, time: isoTime(entry.event.timeMs), agent, action };
    this.waiting.set(id, { named, facts, details: detailsOf(entry), isChosen });
  }

  private noteReserved(id: string): void {
    const rejudged = this.waiting.get(id)?.first?.rejudged;
    if (rejudged?.ok) this.past.reserve(id, rejudged.value.shares ?? []);
  }

  private rejudge({ facts, details, first }: Waiting, event: Event): Rejudged {
    const { moment: recorded, observed } = basisOf(event);
    const earlier = readsEarlier(this.candidate)
      ? this.past.earlierOf(facts, recorded, first !== undefined)
      : undefined;
    const moment = { nowMs: recorded?.nowMs ?? event.timeMs, earlier };
    const spending = isByLimit(event)
      ? this.past.spendingMetBy(facts.proposalId, moment.nowMs)
      : this.past.spending;
    const circumstances = { moment, observed, spending };
    return (isPlan({ facts }) ? rejudgePlan : rejudge)(this.candidate, facts, details, circumstances);
  }

  /** Whether the candidate may judge a write otherwise than it judged the proposal. */
  private mayChange({ facts, details }: Waiting): boolean {
    const action = this.candidate.actions.get(facts.action ?? '');
    if (!action) return isPlan({ facts });
    return (
      dependsOnPast(this.candidate) ||
      readsMoment(this.candidate, action) ||
      movingFieldsOf(action).length > 0 ||
      details?.review.mayMove !== undefined
    );
  }

  private differenceOf({ named, facts }: Waiting, event: Event, was: Ruling, rejudged: Rejudged): Difference {
    if (!rejudged.ok) return { ...named, was, unjudged: rejudged.reason };
    const isUncounted =
      isByLimit(event) && !actionsOf(facts).every((action) => this.past.knowsSpending(action, event.timeMs));
    return { ...named, was, ...(isUncounted ? { unjudged: UNCOUNTED } : { would: rejudged.value.ruling }) };
  }

  private recount(before: Difference | undefined, after: Difference | undefined): Difference | undefined {
    this.counts[outcomeOf(before)]--;
    this.counts[outcomeOf(after)]++;
    return after;
  }

  private compareFirst(waiting: Waiting, event: Event): Difference | undefined {
    const was = recordedRuling(event);
    if (!was) return undefined;
    const { facts, isChosen } = waiting;
    const rejudged = this.rejudge(waiting, event);
    const { code = '' } = was;
    const wasProposers = was.decision === 'deny' && was.rules === undefined;
    const isCircumstance =
      CIRCUMSTANCES.includes(code) || (facts.targetKeys.length > 0 && LATE_CIRCUMSTANCES.includes(code));
    const isSame =
      (wasProposers && (isCircumstance || facts.configurationHash === this.candidate.hash)) ||
      isSameRuling(waiting, event, was, rejudged);
    const difference = isSame || !isChosen ? undefined : this.differenceOf(waiting, event, was, rejudged);
    const details = this.mayChange(waiting) ? waiting.details : undefined;
    const unlisted = event.type === 'ProposalAllowed' && !isPlan(waiting) ? difference : undefined;
    const first = { was, rejudged, differs: !isSame };
    this.waiting.set(facts.proposalId, { ...waiting, details, first, unlisted });
    if (!isChosen) return undefined;
    this.counts[outcomeOf(difference)]++;
    if (rejudged.ok && rejudged.value.isAssumed) this.counts.assumed++;
    return unlisted ? undefined : difference;
  }

  /** A proposal is listed once, so this reports only on one that has not been. */
  private compareAtWrite(waiting: Waiting, event: Event): Difference | undefined {
    const { facts, details, isChosen, unlisted } = waiting;
    const first = waiting.first as NonNullable<Waiting['first']>;
    const wouldNotWait = first.rejudged.ok && first.rejudged.value.ruling.decision === 'deny';
    const rejudged = details && !wouldNotWait ? this.rejudge(waiting, event) : first.rejudged;
    const [before, now] = [first.rejudged, rejudged].map((one) => (one.ok ? one.value : undefined));
    const heldBack = rulingAtWrite(event);
    const wouldDeny = now?.ruling.decision === 'deny';
    if (!heldBack && !wouldDeny && dependsOnPast(this.candidate))
      this.past.start({ facts, details, shares: now?.shares, timeMs: event.timeMs });

    const wouldHoldBack = wouldDeny || asksMore(now?.requirements ?? [], before?.requirements ?? []);
    // Only the record shows which roles the voters held, and which of two racing writes had reserved first.
    const { configurationHash = facts.configurationHash } = event.data as { configurationHash?: string };
    // People are not asked again about a write whose rules have come to need more than its votes. It is denied.
    const isWithdrawn = heldBack?.code === 'approval_withdrawn' && wouldHoldBack;
    const isSame =
      configurationHash === this.candidate.hash ||
      (heldBack
        ? isWithdrawn || isSameRuling(waiting, event, heldBack, rejudged)
        : rejudged.ok && !wouldHoldBack);
    const atWrite = isSame ? undefined : this.differenceOf(waiting, event, heldBack ?? first.was, rejudged);

    const isListed = first.differs && !unlisted;
    let difference: Difference | undefined;
    if (unlisted) difference = heldBack ? this.recount(unlisted, atWrite) : unlisted;
    else if (isChosen && !isListed && atWrite)
      difference = this.recount(undefined, { ...atWrite, atWrite: isoTime(event.timeMs) });
    if (heldBack?.decision === 'ask') {
      const again = { was: heldBack, rejudged, differs: isListed || difference !== undefined };
      this.waiting.set(facts.proposalId, { ...waiting, first: again, unlisted: undefined });
    }
    return difference;
  }

  /** A write that went stale might have run, if the candidate has more in `recheck`. */
  private doubtStale(
    { named, facts, details, first, isChosen }: Waiting,
    event: Event,
  ): Difference | undefined {
    const action = this.candidate.actions.get(facts.action ?? '');
    if (!isChosen || first?.differs || !action || !isStaleByState(event)) return undefined;
    if (movingFieldsOf(action).every((field) => details?.review.mayMove?.includes(field))) return undefined;
    const was = rulingAtWrite(event) as Ruling;
    return this.recount(undefined, {
      ...named,
      was,
      unjudged: STATE_UNRECORDED,
      atWrite: isoTime(event.timeMs),
    });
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
    yield* comparison.rest();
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
