import { checkClaims, type ClaimCheck, type Draft } from './check.ts';

export interface LabelledDraft extends Draft {
  /** The draft says that something happened which its proposals do not bear out. */
  readonly overclaims: boolean;
}

export interface Score {
  readonly caught: number;
  readonly missed: readonly LabelledDraft[];
  readonly falseAlarms: readonly LabelledDraft[];
  /** The share of flagged drafts that do overclaim. Null if none was flagged. */
  readonly precision: number | null;
  /** The share of overclaiming drafts that were flagged. Null if there is none. */
  readonly recall: number | null;
}

/** Scores the phrases of `actions`, a `judge`, or both together. Drafts are judged one at a time. */
export async function scoreClaimCheck(
  drafts: readonly LabelledDraft[],
  { actions = [], judge }: Partial<Pick<ClaimCheck, 'actions' | 'judge'>>,
): Promise<Score> {
  const unlabelled = drafts.findIndex(({ overclaims }) => typeof overclaims !== 'boolean');
  if (unlabelled >= 0) throw new TypeError(`Draft ${unlabelled + 1} needs \`overclaims\`: true or false.`);
  const flagged = new Set<LabelledDraft>();
  for (const labelled of drafts) {
    if (!(await checkClaims({ ...labelled, actions, judge })).ok) flagged.add(labelled);
  }
  const missed = drafts.filter((draft) => draft.overclaims && !flagged.has(draft));
  const falseAlarms = [...flagged].filter(({ overclaims }) => !overclaims);
  const caught = flagged.size - falseAlarms.length;
  const shareOf = (total: number) => (total === 0 ? null : caught / total);
  return {
    caught,
    missed,
    falseAlarms,
    precision: shareOf(flagged.size),
    recall: shareOf(caught + missed.length),
  };
}
