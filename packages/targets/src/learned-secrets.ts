import { isWord, MIN_SECRET_LENGTH, type Secret } from './secret-values.ts';
import { patternOfSpelling, patternOfWords, spellingsToFind } from './spellings.ts';

/** How many of its latest secrets each source keeps. */
export const MAX_SECRETS_OF_A_SOURCE = 256;

/** Text is sampled in steps of this many characters. An anchor is long enough to hold one whole sample. */
const STEP = 6;
const ANCHOR_LENGTH = 2 * STEP - 1;

export interface Found {
  readonly start: number;
  readonly end: number;
  readonly isReadToken: boolean;
}

interface Spelling {
  /** Letters and digits that it holds however it is escaped. */
  readonly anchor: string;
  readonly toPattern: () => string;
  readonly isReadToken: boolean;
  pattern?: RegExp;
}

/** The last run that is long enough, since tokens of one issuer all begin alike. Failing that, the longest. */
const anchorOf = (spelling: string): string =>
  (spelling.match(/[A-Za-z0-9]+/g) ?? [])
    .map((run) => run.slice(-ANCHOR_LENGTH))
    .reduce((best, run) => (run.length >= best.length ? run : best), '');

function spellingsOf(secret: Secret, isReadToken: boolean): Spelling[] {
  const { text } = secret;
  if (isWord(secret))
    return [{ anchor: anchorOf(text), toPattern: () => patternOfWords([text]).join(''), isReadToken }];
  return spellingsToFind([text], MIN_SECRET_LENGTH).map((spelling) => ({
    anchor: anchorOf(spelling),
    toPattern: () => patternOfSpelling(spelling),
    isReadToken,
  }));
}

const samplesOf = ({ anchor }: Spelling): string[] =>
  Array.from({ length: STEP }, (_, offset) => anchor.slice(offset, offset + STEP));

/**
 * The secrets that a process meets while it runs: tokens, and what it reads from files. Hundreds of long tokens would
 * make one pattern too large, so a spelling's pattern is tried only on text that holds its anchor.
 */
export class LearnedSecrets {
  readonly #bySource = new Map<string, Map<string, Spelling[]>>();
  readonly #bySample = new Map<string, Set<Spelling>>();
  readonly #withShortAnchors = new Set<Spelling>();

  add(source: string, secret: Secret, isReadToken = false): void {
    const kept = this.#bySource.get(source) ?? new Map<string, Spelling[]>();
    const spellings =
      kept.get(secret.text) ?? spellingsOf(secret, isReadToken).map((one) => this.#index(one));
    // One that is still in use moves to the end, and so is never the one to go.
    kept.delete(secret.text);
    this.#bySource.set(source, kept.set(secret.text, spellings));
    for (const [text, oldest] of kept) {
      if (kept.size <= MAX_SECRETS_OF_A_SOURCE) break;
      kept.delete(text);
      for (const spelling of oldest) this.#forget(spelling);
    }
  }

  /** The stretches may overlap, and are in no order. */
  findIn(text: string): Found[] {
    if (this.#bySource.size === 0) return [];
    const anchored = new Set<Spelling>();
    for (const spelling of this.#withShortAnchors) if (text.includes(spelling.anchor)) anchored.add(spelling);
    for (let at = 0; at + STEP <= text.length; at += STEP) {
      const candidates = this.#bySample.get(text.slice(at, at + STEP));
      if (!candidates) continue;
      const around = text.slice(Math.max(0, at - STEP), at + ANCHOR_LENGTH);
      for (const spelling of candidates) if (around.includes(spelling.anchor)) anchored.add(spelling);
    }
    return [...anchored].flatMap((spelling) =>
      [...text.matchAll((spelling.pattern ??= new RegExp(spelling.toPattern(), 'g')))].map(
        ({ index: start, 0: { length } }) => ({
          start,
          end: start + length,
          isReadToken: spelling.isReadToken,
        }),
      ),
    );
  }

  #index(spelling: Spelling): Spelling {
    if (spelling.anchor.length < ANCHOR_LENGTH) this.#withShortAnchors.add(spelling);
    else
      for (const sample of samplesOf(spelling))
        this.#bySample.set(sample, (this.#bySample.get(sample) ?? new Set<Spelling>()).add(spelling));
    return spelling;
  }

  #forget(spelling: Spelling): void {
    this.#withShortAnchors.delete(spelling);
    for (const sample of samplesOf(spelling)) {
      const spellings = this.#bySample.get(sample);
      if (spellings?.delete(spelling) && spellings.size === 0) this.#bySample.delete(sample);
    }
  }
}
