import type { Configuration } from '@countersign/config';
import { isoTime, sameJson, type OperationEvent } from '@countersign/core';
import { asksOf, rejudge, type Rejudged, type Ruling } from '@countersign/rules';
import { detailsOf, factsOf, isProposalMade, matchesFilter, type Filter } from './filter.ts';
import { recordedOf } from './recorded.ts';
import { ScratchMap } from './scratch.ts';
import type { Entry, Source } from './source.ts';
import type { Report } from './verify/findings.ts';
import { Verification, type VerifyOptions } from './verify/verify.ts';

/** Denials that came from the request or the world of the moment, and would come under any configuration. */
const CIRCUMSTANCES = [
  'idempotency_key_required',
  'version_mismatch',
  'observation_failed',
  'target_changed',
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

interface Waiting {
  readonly named: Named;
  readonly rejudged: Rejudged;
  readonly hadAuthority: boolean;
  readonly wasUnderCandidate: boolean;
}

function recordedRuling(entry: Entry): Ruling | undefined {
  const { type, data } = recordedOf<OperationEvent>(entry);
  if (type === 'ProposalAllowed') return { decision: 'allow', rules: data.rules, asks: [] };
  if (type === 'ApprovalRequested')
    return { decision: 'ask', rules: data.rules, asks: asksOf(data.requirements) };
  return type === 'ProposalDenied' ? { decision: 'deny', code: data.code, rules: data.rules } : undefined;
}

/**
 * How the candidate's decision differs from the recorded one. Undefined if it does not. Two denials count as the
 * same, whatever their reasons.
 */
function compare(
  { named, rejudged, hadAuthority, wasUnderCandidate }: Waiting,
  was: Ruling,
): Difference | undefined {
  const { code = '' } = was;
  const wasProposers = was.decision === 'deny' && was.rules === undefined;
  const isCircumstance = CIRCUMSTANCES.includes(code) || (hadAuthority && LATE_CIRCUMSTANCES.includes(code));
  if (wasProposers && (isCircumstance || wasUnderCandidate)) return undefined;
  if (!rejudged.ok) return { ...named, was, unjudged: rejudged.reason };
  const would = rejudged.value.ruling;
  if (would.decision === was.decision && sameJson(would.asks, was.asks)) return undefined;
  if (code === 'limit_exceeded')
    return { ...named, was, unjudged: 'A limit denied it, and limits are not simulated.' };
  return { ...named, was, would };
}

/** As `simulate`, for entries that are verified already. They may begin in the middle of the log. */
export async function* compareDecisions(
  entries: AsyncIterable<Entry>,
  candidate: Configuration,
  filter: Filter = {},
): AsyncGenerator<Difference, Omit<Simulation, 'verification'>> {
  const undecided = new ScratchMap<Waiting>();
  const counts = { unchanged: 0, changed: 0, unjudged: 0, assumed: 0 };
  try {
    for await (const entry of entries) {
      const facts = factsOf(entry);
      const { proposalId: id, agent, action } = facts;
      if (isProposalMade(entry.event) && matchesFilter(filter, entry)) {
        const details = detailsOf(entry);
        undecided.set(id, {
          named: { id, time: isoTime(entry.event.timeMs), agent, action },
          rejudged: rejudge(candidate, facts, details),
          hadAuthority: facts.targetKeys.length > 0,
          wasUnderCandidate: facts.configurationHash === candidate.hash,
        });
      }
      const was = recordedRuling(entry);
      const waiting = was && undecided.get(id);
      if (!waiting) continue;
      undecided.delete(id);
      const difference = compare(waiting, was);
      const outcome = !difference ? 'unchanged' : difference.would ? 'changed' : 'unjudged';
      counts[outcome]++;
      if (waiting.rejudged.ok && waiting.rejudged.value.isAssumed) counts.assumed++;
      if (difference) yield difference;
    }
    return { candidateHash: candidate.hash, ...counts };
  } finally {
    undecided.close();
  }
}

/** Each recorded decision that `candidate` would make otherwise, or cannot judge. It calls no target. */
export async function* simulate(
  source: Source,
  candidate: Configuration,
  options: VerifyOptions & { readonly filter?: Filter } = {},
): AsyncGenerator<Difference, Simulation> {
  const verification = new Verification(source, options);
  const summary = yield* compareDecisions(verification.soundEntries(), candidate, options.filter);
  return { ...summary, verification: verification.report() };
}
