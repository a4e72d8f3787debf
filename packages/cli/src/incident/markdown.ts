import { visible, visibleLines } from '../terminal/text.ts';

/** More backticks than any run in the text, so that the text cannot close it. */
const fenceFor = (text: string, atLeast: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), atLeast));

/** Inside a code span nothing becomes a link, HTML or emphasis. */
export function code(text: string): string {
  const shown = visible(text);
  const fence = fenceFor(shown, 1);
  return /^$|^[` ]|[` ]$/.test(shown) ? `${fence} ${shown} ${fence}` : `${fence}${shown}${fence}`;
}

export function codeBlock(text: string): string {
  const fence = fenceFor(text, 3);
  return [`${fence}text`, visibleLines(text), fence].join('\n');
}

/** Renderers disagree on whether a backslash before a bar ends the cell, so that one is spelt out. */
const escapeCell = (cell: string) => cell.replaceAll('\\|', '<U+005C>|').replaceAll('|', '\\|');

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => '---'), ...rows]
    .map((row) => `| ${row.map(escapeCell).join(' | ')} |`)
    .join('\n');
}
