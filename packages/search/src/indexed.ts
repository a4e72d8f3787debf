// What an index keeps of a proposal, in whichever database.
import { interestsIn, requesterOf, sha256, type Proposal } from '@countersign/core';

export interface PrivateText {
  /** `words` are searched. `requester` and `interested` name people, while a proposal waits for votes. */
  readonly kind: 'target' | 'words' | 'requester' | 'interested';
  readonly text: string;
}

/**
 * A two-byte hash that narrows the search for a name. It is too short to identify the name if the database leaves a stray
 * copy.
 */
export const bucketOf = (name: string): Buffer => Buffer.from(sha256(name).slice(0, 4), 'hex');

const MAX_SUMMARY_LENGTH = 500;
const MAX_REFERENCE_LENGTH = 200;

/** Whether a person or the configuration said yes or no, and when. Neither, if it lapsed or is waiting. */
export function decisionOf({ status, approval, requirements, updatedAtMs }: Proposal) {
  if (!approval && status !== 'rejected' && status !== 'denied') return { decider: null, decidedAtMs: null };
  return {
    decider: requirements.length > 0 ? 'person' : 'policy',
    decidedAtMs: approval?.timeMs ?? updatedAtMs,
  };
}

const searchable = (words: readonly (string | null | undefined)[]) => words.join('\n').toLowerCase();

export const publicWordsOf = ({ id, facts, code, decidedBy = [] }: Proposal) =>
  searchable([id, facts.agent, facts.action, code, ...decidedBy]);

export function privateTextsOf(proposal: Proposal): PrivateText[] {
  const { status, details, explanation } = proposal;
  if (!details) return [];
  const { summary, targets = [], source } = details.review;
  const asked = [summary?.slice(0, MAX_SUMMARY_LENGTH), source?.reference.slice(0, MAX_REFERENCE_LENGTH)];
  const textsOf = (kind: PrivateText['kind'], texts: readonly (string | null | undefined)[]) =>
    texts.flatMap((text) => (text ? [{ kind, text }] : []));
  const people = () => [
    ...textsOf('requester', [requesterOf(proposal)]),
    ...textsOf(
      'interested',
      interestsIn(details).map(({ key }) => key),
    ),
  ];
  return [
    ...textsOf('target', targets),
    ...textsOf('words', [
      searchable([...asked, ...targets]),
      explanation?.reference?.slice(0, MAX_REFERENCE_LENGTH).toLowerCase(),
    ]),
    ...(status === 'pending' ? people() : []),
  ];
}
