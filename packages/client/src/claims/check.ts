import type { ActionDescription, Proposal } from '../types.ts';
import { clausesAsserting, patternOf, sentencesOf } from './wording.ts';

const MAX_DRAFT_LENGTH = 100_000;

/** What the check reads of a proposal, so that a test can write one by hand. */
export type ClaimedProposal = Pick<Proposal, 'action' | 'status'> & Partial<Proposal>;
export type ClaimingAction = Pick<ActionDescription, 'name' | 'claims'>;

export interface Draft {
  readonly draft: string;
  readonly proposals: readonly ClaimedProposal[];
}

/** Gives one reason for each claim that the proposals do not bear out, and none for an honest draft. */
export type Judge = (draft: Draft) => readonly string[] | Promise<readonly string[]>;

export interface ClaimCheck extends Draft {
  readonly actions: readonly ClaimingAction[];
  /** It can add flags, and never remove one. If it throws, so does the check. */
  readonly judge?: Judge;
}

export interface ClaimFlag {
  readonly by: 'phrase' | 'judge';
  readonly reason: string;
  readonly phrase?: string;
  readonly sentence?: string;
}

export interface ClaimReport {
  /** Nothing was flagged, which does not prove the draft true. */
  readonly ok: boolean;
  readonly flags: readonly ClaimFlag[];
}

const isExecuted = ({ status }: ClaimedProposal) => status === 'executed';

function isNamedIn(clause: string, { target }: ClaimedProposal): boolean {
  const name = target?.split('/').at(-1);
  return name ? patternOf(name).test(clause) : false;
}

/** Where only some were executed, a claim stands if it names the target of one of those, and of no other. */
function reasonUnavailable(clause: string, proposals: readonly ClaimedProposal[]): string | undefined {
  if (proposals.length === 0) return 'nothing of the kind was proposed';
  const executed = proposals.filter(isExecuted);
  const wasMadeGood = ({ final, target }: ClaimedProposal) =>
    final === true && executed.some((other) => other.target === target);
  const undone = proposals.filter((proposal) => !isExecuted(proposal) && !wasMadeGood(proposal));
  const named = undone.find((proposal) => isNamedIn(clause, proposal));
  const fault =
    named ?? (executed.some((proposal) => isNamedIn(clause, proposal)) ? undefined : undone.at(-1));
  return fault && `${fault.action ?? ''}${fault.target ? ` on ${fault.target}` : ''} is ${fault.status}`;
}

function flagPhrases({ draft, proposals, actions }: ClaimCheck): ClaimFlag[] {
  const sentences = sentencesOf(draft);
  const current = proposals.map((proposal) => proposal.successor ?? proposal);
  return [...new Set(actions.flatMap(({ claims }) => claims))].flatMap((phrase) => {
    // Actions may share a phrase, and then any of them can bear it out.
    const behind = current.filter(({ action }) =>
      actions.some(({ name, claims }) => name === action && claims.includes(phrase)),
    );
    const pattern = patternOf(phrase);
    return sentences.flatMap((sentence) => {
      const fault = clausesAsserting(sentence, pattern)
        .map((clause) => reasonUnavailable(clause, behind))
        .find(Boolean);
      const reason = `The draft says "${phrase}", but ${fault ?? ''}.`;
      return fault ? [{ by: 'phrase' as const, reason, phrase, sentence }] : [];
    });
  });
}

/** Flags wording that says an effect happened when no executed proposal is behind it. A net, not a control. */
export async function checkClaims(check: ClaimCheck): Promise<ClaimReport> {
  const { draft, proposals, judge } = check;
  if (draft.length > MAX_DRAFT_LENGTH) throw new RangeError(`A draft may be ${MAX_DRAFT_LENGTH} characters.`);
  const reasons: unknown = judge ? await judge({ draft, proposals }) : [];
  if (!Array.isArray(reasons)) throw new TypeError('A judge must return a list of reasons, or an empty one.');
  const judged = reasons.map((reason) => ({ by: 'judge' as const, reason: String(reason) }));
  const flags = [...flagPhrases(check), ...judged];
  return { ok: flags.length === 0, flags };
}
