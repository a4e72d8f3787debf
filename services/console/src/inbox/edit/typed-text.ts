// A browser's text area turns every line ending into a line feed, and cannot hold U+0000. So the lines that a person
// did not touch are taken from the original, and not from what the browser sends back.

/** The text as a text area holds it. */
export const asInTextArea = (text: string): string => text.replace(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD');

/** Each line with its ending. */
const linesOf = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];

function usualEndingOf(lines: readonly string[]): string {
  const counts = new Map([
    ['\n', 0],
    ['\r\n', 0],
    ['\r', 0],
  ]);
  for (const line of lines) {
    const ending = line.endsWith('\r\n') ? '\r\n' : line.slice(-1);
    const count = counts.get(ending);
    if (count !== undefined) counts.set(ending, count + 1);
  }
  return [...counts].reduce((most, other) => (other[1] > most[1] ? other : most))[0];
}

/** What was typed, with the original's exact form for each unchanged line, and its usual ending for each new one. */
export function withOriginalLines(typed: string, original: string): string {
  if (!/[\r\0]/.test(original)) return typed;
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
    const forms = exactForms.get(asInTextArea(line)) ?? [];
    exactForms.set(asInTextArea(line), forms);
    forms.push(line);
  }
  const restored = typedLines.map((line) => exactForms.get(line)?.pop() ?? line.replace('\n', ending));
  return restored.join('') + commonEnd.reverse().join('');
}
