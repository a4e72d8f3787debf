import { foldName, MAX_TARGET_LENGTH, NAME_FOLDS, usualSpelling } from '@countersign/core';

/** No spelling of a name is this long, so a file's content is never folded. */
const MAX_NAME_CHARS = 4 * MAX_TARGET_LENGTH;

/** A class, or an escape that stands for one. Other escapes are matched so that `\[` is passed over. */
const CLASS_OR_ESCAPE =
  /\\Q[^]*?(?:\\E|$)|(\\[pP](?:\{[^}]*\}|.)|\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]\\])*\])|\\[^]/g;

/** A scope that has `LooseNames` under this key is evaluated as a target that ignores spelling would see it. */
export const LOOSE_NAMES = Symbol('loose names');

/** A folder may be written with a final slash. */
const foldWhole = (name: string): string => foldName(name).replace(/(?<=.)\/$/, '');

/** Texts that equal any other spelling of themselves. All other text is still compared exactly. */
export class LooseNames {
  readonly #folded: Set<string>;

  constructor(names: readonly string[]) {
    this.#folded = new Set(names.map(foldWhole));
  }

  #has(text: string): boolean {
    return text.length <= MAX_NAME_CHARS && this.#folded.has(foldWhole(text));
  }

  /**
   * If one of the operands is a loose name, text that was cut from it or joined to it becomes one too. Returns
   * `made`.
   */
  derive<Made>(operands: readonly unknown[], made: Made): Made {
    if (!operands.some((operand) => typeof operand === 'string' && this.#has(operand))) return made;
    for (const text of [made].flat()) {
      if (typeof text === 'string' && text.length <= MAX_NAME_CHARS) this.#folded.add(foldWhole(text));
    }
    return made;
  }

  /** Returns a test for other spellings of `name`, or undefined if `name` is not a loose name. */
  spellingsOf(name: string): ((text: string) => boolean) | undefined {
    if (!this.#has(name)) return undefined;
    const folded = foldWhole(name);
    return (text) => text.length <= MAX_NAME_CHARS && foldWhole(text) === folded;
  }

  /** Further operands to try for `contains`, `indexOf` and their like. */
  withPart(text: string, part: string): [string, string][] {
    return this.#has(text) ? NAME_FOLDS.map((fold) => [fold(text), fold(part)]) : [];
  }

  /** Further operands to try for `matches`. A class stays exact, or `[A-Z]` could not forbid capitals. */
  withPattern(text: string, pattern: string): [string, string][] {
    if (!this.#has(text)) return [];
    const loose = pattern
      .normalize('NFC')
      .replace(CLASS_OR_ESCAPE, (token, isClass?: string) => (isClass ? `(?-i:${token})` : token));
    // A pattern without letters of its own is about the spelling itself.
    if (!/\p{L}/u.test(pattern.replace(CLASS_OR_ESCAPE, ''))) return [];
    return [text, usualSpelling(text)].map((spelling) => [spelling, `(?i)${loose}`]);
  }
}
