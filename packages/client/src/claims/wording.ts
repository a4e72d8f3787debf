// English only, and by pattern. Where a pattern is unsure, the wording counts as a claim.

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;

const NEGATIONS = anyOf(`not never no nor cannot without unable_to yet_to \\w+n't`);
const PROSPECTS = anyOf(`will shall would should can could may might must \\w+'ll to being`);
/** What may stand between one of those and the phrase, as in "has not *yet been* refunded". */
const FILLERS = anyOf(`
  be been being get got gotten getting have yet ever then now soon also still able_to \\w+ly in_full
  it you them this that (?:a|an|the|your|any)(?:_\\S+){0,2} \\w+ed_(?:and|or)`);
const UNDONE = new RegExp(`\\b(?:${NEGATIONS}|${PROSPECTS})(?: ${FILLERS}){0,5} $`);
const NEGATED_SUBJECT = /^\W*(?:no|nothing|none|neither|nobody)\b/;
const CONDITIONAL = /\b(?:if|once|when|until|unless|whether|before|as soon as)\b/;
const QUESTION = /^\W*(?:has|have|was|were|is|are|did|do|does|would|shall|should|can)\b/;
/** These look like a negation and deny nothing. */
const PLEASANTRIES =
  /\b(?:no (?:problem|worries|need to worry)|not (?:only|to worry)|nothing to worry about|once again)\b/g;
const CLAUSE_BREAK = /[,;:()–—]|\s-\s|\b(?:but|so|because|since|although|though|however|while|and(?= \S))\b/;
/** A list such as "orders 1 and 12" stays whole, so that a claim is seen to cover all of it. */
const LISTED = /(?<=\d)(?:, and|,| and) (?=\S*\d)/g;
/** How far around a phrase its clause is looked for, which also bounds the patterns' work. */
const MAX_CLAUSE_LENGTH = 300;

/** Case, spacing, emphasis and invisible characters must not hide a phrase. */
export const normalise = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\p{Cf}*`]/gu, '')
    .replaceAll('’', "'")
    .replace(/[\s_]+/g, ' ');

/** Matches the phrase as whole words. Scripts without spaces have no word edges to ask for. */
export function patternOf(phrase: string): RegExp {
  const edge = '[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\p{N}]';
  const literal = normalise(phrase)
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  return new RegExp(`(?<!${edge})${literal}(?!${edge})`, 'gu');
}

/** A single line break is taken as wrapping, unless a list item follows. */
export const sentencesOf = (draft: string): string[] =>
  draft
    .split(/(?<=[.!?])\s|(?<=[。！？])|\n[ \t\r]*\n|\n(?=[ \t]*(?:[-*•]|\d+[.)])\s)|\n(?=\p{Lu})/u)
    .map((sentence) => sentence.trim());

function isAsserted(before: string, isQuestion: boolean): boolean {
  if (UNDONE.test(before) || NEGATED_SUBJECT.test(before) || CONDITIONAL.test(before)) return false;
  return !(isQuestion && QUESTION.test(before));
}

/** The clauses of a sentence that state the phrase as a fact: not denied, promised, supposed or asked. */
export function clausesAsserting(sentence: string, phrase: RegExp): string[] {
  const text = normalise(sentence).replace(PLEASANTRIES, ',').replace(LISTED, ' & ');
  return [...text.matchAll(phrase)].flatMap(({ 0: found, index }) => {
    const end = index + found.length;
    const before =
      text
        .slice(Math.max(0, index - MAX_CLAUSE_LENGTH), index)
        .split(CLAUSE_BREAK)
        .at(-1) ?? '';
    const after = text.slice(end, end + MAX_CLAUSE_LENGTH).split(CLAUSE_BREAK)[0] ?? '';
    return isAsserted(before, text.endsWith('?')) ? [before + found + after] : [];
  });
}
