import { isFields, optionalText, text, type Fields } from './fields.ts';
import { Refusal } from './refusal.ts';

export interface Replacement {
  readonly old: string;
  readonly replacement: string;
  readonly all: boolean;
}

export const withCrlf = (content: string): string => content.replace(/\r?\n/g, '\r\n');

export const withLf = (content: string): string => content.replaceAll('\r\n', '\n');

function usesCrlf(content: string): boolean {
  const count = (ending: string) => content.split(ending).length - 1;
  return count('\r\n') * 2 > count('\n');
}

/** The agents would also try near matches, each in its own way. A reviewer must not be shown a guess, so we refuse. */
export function replaceIn(before: string | null, { old, replacement, all }: Replacement): string {
  if (old === '' && !before?.trim()) return replacement;
  if (before === null) throw new Refusal('There is no such file.');
  // A model writes LF whatever the file has, and the agents keep the file's endings.
  const asInFile = (part: string) => (usesCrlf(before) ? withCrlf(part) : part);
  const pieces = old === '' ? [before] : before.split(asInFile(old));
  if (pieces.length === 1)
    throw new Refusal(
      'The text to replace is not in the file exactly as given. Read the file again, and copy it.',
    );
  if (pieces.length > 2 && !all)
    throw new Refusal(`The text to replace is in the file ${pieces.length - 1} times. Give more of it.`);
  return pieces.join(asInFile(replacement));
}

function cellsOf(notebook: string): Fields[] {
  try {
    return (JSON.parse(notebook.replace(/^\uFEFF/, '')) as { cells: unknown[] }).cells.filter(isFields);
  } catch {
    throw new Refusal('The file is not a notebook.');
  }
}

/** A cell's source before and after Claude Code's NotebookEdit. */
export function showCellEdit(
  notebook: string,
  input: Fields,
): { part: string; before: string; after: string } {
  const cells = cellsOf(notebook);
  const [id, mode = 'replace', type] = ['cell_id', 'edit_mode', 'cell_type'].map((name) =>
    optionalText(input, name),
  );
  const cell = id && (cells.find((one) => one.id === id) ?? cells[Number(/^(?:cell-)?(\d+)$/.exec(id)?.[1])]);
  if (mode === 'insert' && (cell || !id)) {
    const part = `a new ${type ?? 'code'} cell ${id ? `after cell ${id}` : 'at the top'}`;
    return { part, before: '', after: text(input, 'new_source') };
  }
  if (!cell) throw new Refusal(`The notebook has no cell ${id ?? 'without an id'}.`);
  const before = [cell.source].flat().join('');
  if (mode === 'delete') return { part: `cell ${id}, which is deleted`, before, after: '' };
  return { part: `cell ${id}${type ? `, as ${type}` : ''}`, before, after: text(input, 'new_source') };
}

const CONTEXT_LINES = 10;

/** The stretch of lines in which two texts differ, with some lines around it. */
export function excerptOf(before: string, after: string): { part: string; before: string; after: string } {
  const [old, next] = [before.split('\n'), after.split('\n')];
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const from = Math.max(0, head - CONTEXT_LINES);
  const cut = (lines: string[]) => lines.slice(from, lines.length - tail + CONTEXT_LINES).join('\n');
  return { part: `from line ${from + 1}`, before: cut(old), after: cut(next) };
}
