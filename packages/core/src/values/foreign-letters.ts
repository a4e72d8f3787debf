// A letter from another script can make one word pass for another, such as a payee's address for a stranger's.
import { codePointOf } from './hidden-characters.ts';

export interface ForeignLetter {
  readonly index: number;
  readonly letter: string;
  /** Such as "Cyrillic". */
  readonly script: string;
}

const named = (scripts: string) =>
  scripts.split(/\s+/).map((name) => [name.replace('_', ' '), new RegExp(`\\p{sc=${name}}`, 'u')] as const);

/** These have many letters that look like each other's, and ordinary words never mix them. */
const ALPHABETS = [
  ...named('Latin Cyrillic Greek Armenian Cherokee Coptic Lisu Canadian_Aboriginal Tifinagh Deseret Osage'),
  ['Mathematical', /[\u{1D400}-\u{1D7CB}ℂ-ℒℕℙ-ℝℤℬ-ℴⅅ-ⅉ]/u] as const,
];
/** These join their prefixes, endings or next words to a Latin name, so only a stray letter of theirs is odd. */
const JOINING_SCRIPTS = named(
  `Arabic Hebrew Georgian Thai Lao Khmer Myanmar Ethiopic Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu
  Kannada Malayalam Sinhala Han Hangul`,
);
const SCRIPTS = [...ALPHABETS, ...JOINING_SCRIPTS];
const isAlphabet = new Set(ALPHABETS.map(([name]) => name));

/** One such character is a whole word, as in "AとB", so these end a word. The few that pass for "o" and "l" do not. */
const EAST_ASIAN = String.raw`[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Bopomofo}]--[〇丨ㅇㅣ\p{M}]]`;
const MAX_WORD_LENGTH = 1000;
/** The letter of an escape or a placeholder, as in "\nПривет" or "%dшт", is no part of the word after it. */
const WORD = new RegExp(
  String.raw`\\u[\da-fA-F]{4}|\\[nrtbf]|%[sd]|[[\p{L}\p{M}\p{N}]--${EAST_ASIAN}]{1,${MAX_WORD_LENGTH}}`,
  'gv',
);
const NOT_LATIN = new RegExp(String.raw`[[\p{L}\p{Nd}〇]--[\p{sc=Latin}0-9µ]--${EAST_ASIAN}]`, 'v');
const IN_ONE_SCRIPT = /^(?:[\p{sc=Latin}\p{M}0-9]+|[\p{sc=Cyrillic}\p{M}0-9]+|[\p{sc=Greek}\p{M}0-9]+)$/u;

/** Cyrillic and Greek letters that most fonts draw exactly like Latin ones. */
const PASSES_FOR_LATIN = /^[асеорхуіјѕһӏԁԛԝАВСЕНІЈКМОРЅТХУοϲϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧϹͿ]+$/u;

const scripts = new Map<string, string | undefined>();
const MAX_REMEMBERED_LETTERS = 5000;

function scriptOf(letter: string): string | undefined {
  if (scripts.has(letter)) return scripts.get(letter);
  if (scripts.size >= MAX_REMEMBERED_LETTERS) scripts.clear();
  const script = SCRIPTS.find(([, pattern]) => pattern.test(letter))?.[0];
  scripts.set(letter, script);
  return script;
}

/** Digits and accents belong to no script, and are left out. */
function lettersOf(word: string, index: number): ForeignLetter[] {
  const letters: ForeignLetter[] = [];
  for (const letter of word) {
    const script = scriptOf(letter);
    if (script) letters.push({ index, letter, script });
    index += letter.length;
  }
  return letters;
}

/** Science writes Greek letters beside Latin units and abbreviations: "μmol", "kΩ", "hν", "TNFα". */
function isFormula(letters: readonly ForeignLetter[]): boolean {
  const others = letters.filter(({ script }) => script !== 'Latin');
  if (others.some(({ script, letter }) => script !== 'Greek' || PASSES_FOR_LATIN.test(letter))) return false;
  const latin = letters.filter(({ script }) => script === 'Latin');
  if (others.length > 2) return false;
  return (
    latin.length <= 2 ||
    latin.every(({ letter }) => letter === letter.toUpperCase()) ||
    others.every(({ letter }) => /[μπ\u0394\u03A9\u2126]/.test(letter))
  );
}

/** The alphabet that most of the letters are from. Latin wins a tie. */
function mainAlphabetOf(letters: readonly ForeignLetter[]): string | undefined {
  const counts = new Map([['Latin', 0]]);
  for (const { script } of letters)
    if (isAlphabet.has(script)) counts.set(script, (counts.get(script) ?? 0) + 1);
  const [script, count] = [...counts].reduce((most, next) => (next[1] > most[1] ? next : most));
  return count > 0 ? script : undefined;
}

function foreignIn(letters: readonly ForeignLetter[]): ForeignLetter[] {
  const main = mainAlphabetOf(letters);
  if (main === undefined || isFormula(letters)) return [];
  const isMain = (at: number) => letters[at]?.script === main;
  const isStray = (at: number) =>
    (isMain(at - 1) && (isMain(at + 1) || isMain(at + 2))) || (isMain(at - 2) && isMain(at + 1));
  return letters.filter(({ script }, at) => script !== main && (isAlphabet.has(script) || isStray(at)));
}

/** Whether a word that only looks Latin is one part of a Latin address, as "аре" would be in "pay@аре.com". */
const posesInAddress = (text: string, word: string, index: number) =>
  PASSES_FOR_LATIN.test(word) &&
  (/[a-z][.@]$/i.test(text.slice(Math.max(0, index - 2), index)) ||
    /^[.@][a-z]/i.test(text.slice(index + word.length, index + word.length + 2)));

/** The letters that are from another script than the rest of their word, in order. */
export function* foreignLettersIn(text: string): Generator<ForeignLetter> {
  if (!NOT_LATIN.test(text)) return;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (!IN_ONE_SCRIPT.test(word)) yield* foreignIn(lettersOf(word, index));
    else if (posesInAddress(text, word, index)) yield* lettersOf(word, index);
  }
}

/**
 * Cuts each part of one text at its foreign letters. The parts are judged together, since a word may be spread over
 * several.
 */
export function cutAtForeignLetters(parts: readonly string[]): (string | ForeignLetter)[][] {
  const letters = foreignLettersIn(parts.join(''));
  let [next, start] = [letters.next(), 0];
  return parts.map((part) => {
    const pieces: (string | ForeignLetter)[] = [];
    let from = 0;
    for (; !next.done && next.value.index < start + part.length; next = letters.next()) {
      pieces.push(part.slice(from, next.value.index - start), next.value);
      from = next.value.index - start + next.value.letter.length;
    }
    start += part.length;
    pieces.push(part.slice(from));
    return pieces;
  });
}

/** For plain text, which has no marks: each foreign letter becomes `<Cyrillic а U+0430>`. */
export const spellOutForeignLetters = (parts: readonly string[]): string[] =>
  cutAtForeignLetters(parts).map((pieces) =>
    pieces
      .map((piece) =>
        typeof piece === 'string' ? piece : `<${piece.script} ${piece.letter} ${codePointOf(piece.letter)}>`,
      )
      .join(''),
  );
