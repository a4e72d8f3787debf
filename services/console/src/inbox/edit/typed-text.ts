// A text area cannot mark a hidden character, and turns every line ending into a line feed. So hidden characters are
// spelt out in it, and the lines that a person did not touch are taken from the original.
import { codePointOf, HIDDEN_CHARACTER } from '@countersign/core';

const SPELT_OUT = /⟦U\+((?:10|[\dA-F])?[\dA-F]{4})⟧/g;
/** The second part is a bracket of the text's own, which would otherwise be read back as a hidden character. */
const TO_SPELL_OUT = new RegExp(`(?![\\n\\t])(?:${HIDDEN_CHARACTER.source})|⟦(?=U\\+)`, 'gu');

const withLineFeeds = (text: string) => text.replaceAll('\r\n', '\n');

export const needsSpellingOut = (text: string): boolean => withLineFeeds(text).search(TO_SPELL_OUT) >= 0;

export const asInTextArea = (text: string): string =>
  withLineFeeds(text).replace(TO_SPELL_OUT, (character) => `⟦${codePointOf(character)}⟧`);

const readBack = (typed: string) =>
  typed.replace(SPELT_OUT, (_, digits: string) => String.fromCodePoint(parseInt(digits, 16)));

/** Each line with its ending. */
const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function usualEndingOf(lines: readonly string[]): string {
  const countOf = (ending: string) => lines.filter((line) => line.endsWith(ending)).length;
  return 2 * countOf('\r\n') > countOf('\n') ? '\r\n' : '\n';
}

/** What was typed, with the original's exact form for each unchanged line, and its usual ending for each new one. */
export function textFromTextArea(typed: string, original: string): string {
  if (!original.includes('\r\n')) return readBack(typed);
  const [typedLines, originalLines] = [linesOf(typed), linesOf(original)];
  const ending = usualEndingOf(originalLines);
  // The common end comes first, so that deleting one of several equal lines does not shift the others' endings.
  const commonEnd: string[] = [];
  while (typedLines.length > 0 && typedLines.at(-1) === asInTextArea(originalLines.at(-1) ?? '')) {
    typedLines.pop();
    commonEnd.push(originalLines.pop() as string);
  }
  const exactForms = new Map<string, string[]>();
  for (const line of originalLines.reverse()) {
    const shown = asInTextArea(line);
    const forms = exactForms.get(shown) ?? [];
    exactForms.set(shown, forms);
    forms.push(line);
  }
  const restored = typedLines.map(
    (line) => exactForms.get(line)?.pop() ?? readBack(line.replace('\n', ending)),
  );
  return restored.join('') + commonEnd.reverse().join('');
}
