import { codePointOf, HIDDEN_CHARACTER, spellOutForeignLetters, visibleJson } from '@countersign/core';

/** The same as `visible`, for each part of one line. */
export const visibleParts = (parts: readonly string[]): string[] =>
  spellOutForeignLetters(parts).map((part) =>
    part.replace(HIDDEN_CHARACTER, (found) => `<${codePointOf(found)}>`),
  );

/** Shows escapes, overrides, invisible characters and letters from another script for what they are, on one line. */
export const visible = (text: string): string => visibleParts([text]).join('');

export const visibleLines = (text: string): string => text.split('\n').map(visible).join('\n');

export function print(...lines: readonly string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

/** Prints the data itself under `--json`, and otherwise the words for it. */
export function printAs(
  { json }: { readonly json?: boolean },
  data: unknown,
  words: () => readonly string[],
): void {
  print(json ? visibleJson(data) : words().join('\n'));
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const cells = [header, ...rows].map((row) => row.map((cell) => visible(cell.replace(/\r?\n/g, '↵ '))));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
