import { foldName, MAX_TARGET_LENGTH, NAME_FOLDS, usualSpelling } from '@countersign/core';
import { spend } from './budget.ts';

/** No spelling of a name is this long, so a file's content is never folded. */
const MAX_NAME_CHARS = 4 * MAX_TARGET_LENGTH;

/** A class, or an escape that stands for one. Other escapes are matched so that `\[` is passed over. */
const CLASS_OR_ESCAPE =
  /\\Q[^]*?(?:\\E|$)|(\\[pP](?:\{[^}]*\}|.)|\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]\\])*\])|\\[^]/g;

/** A scope that has `LooseNames` under this key is evaluated as a target that ignores spelling would see it. */
export const LOOSE_NAMES = Symbol('loose names');

/** ASCII that holds no UUID, for which folding only changes case. */
const isPlain = (name: string): boolean => !/[^ -~]|(?:[\da-f]{4}-?){8}/i.test(name);

const spendOnFolding = (text: string): void => spend(100 + 6 * text.length);

/** A folder may be written with a final slash. */
function foldWhole(name: string): string {
  spend(10 + name.length);
  if (isPlain(name)) return (name.length > 1 && name.endsWith('/') ? name.slice(0, -1) : name).toUpperCase();
  spendOnFolding(name);
  return foldName(name).replace(/(?<=.)\/$/, '');
}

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
    // No spelling of so long a part fits in a name.
    if (part.length > 4 * MAX_NAME_CHARS || !this.#has(text)) return [];
    spendOnFolding(text + part);
    return NAME_FOLDS.map((fold) => [fold(text), fold(part)]);
  }

  /** Further operands to try for `matches`. A class stays exact, or `[A-Z]` could not forbid capitals. */
  withPattern(text: string, pattern: string): [string, string][] {
    if (!this.#has(text)) return [];
    spendOnFolding(text + pattern);
    const loose = pattern
      .normalize('NFC')
      .replace(CLASS_OR_ESCAPE, (token, isClass?: string) => (isClass ? `(?-i:${token})` : token));
    // A pattern without letters of its own is about the spelling itself.
    if (!/\p{L}/u.test(pattern.replace(CLASS_OR_ESCAPE, ''))) return [];
    return [text, usualSpelling(text)].map((spelling) => [spelling, `(?i)${loose}`]);
  }
}
