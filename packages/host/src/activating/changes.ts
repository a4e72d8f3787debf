import { compareValues, wholeBlock } from '@countersign/core';
import type { Block, ConfigurationPart, PartChange } from '@countersign/core';
import { pace } from '@countersign/process';
import { stringify } from 'yaml';

/** These two bound what a page must read and draw. */
export const MAX_LISTED_CHANGES = 500;
const MAX_HUNKS_LENGTH = 128 * 1024;
/** Once so many changes were too long to show, no more are compared. */
const MAX_TOO_LONG = 10;
const CONTEXT_LINES = 3;

/** What decides who may do what comes first, so that thousands of changed actions cannot push it out of view. */
const FIRST_SECTIONS = ['policy', 'let', 'limits', 'people', 'agents', 'breakers', 'sign_in'];

function rankOf(path: string): number {
  const [section = ''] = path.split('.', 1);
  if (FIRST_SECTIONS.includes(section)) return FIRST_SECTIONS.indexOf(section);
  return FIRST_SECTIONS.length + (section === 'actions' ? 1 : 0);
}

const yamlOf = (json: string) => stringify(JSON.parse(json), { lineWidth: 0 });

function linesOf({ side, firstLine, parts }: Block, from: number, to: number): Block {
  const lines = parts
    .join('')
    .split(/(?<=\n)/)
    .slice(from, to);
  return { side, firstLine: firstLine + from, lineCount: lines.length, parts: [lines.join('')] };
}

function hunksOf(before: string | undefined, after: string | undefined): Block[][] {
  if (before === undefined || after === undefined)
    return [[wholeBlock(before === undefined ? 'added' : 'removed', yamlOf(before ?? after ?? 'null'))]];
  const { difference } = compareValues(yamlOf(before), yamlOf(after));
  const blocks = difference.kind === 'text' ? difference.blocks : [];
  const hunks: Block[][] = [[]];
  const add = (block: Block) => hunks.at(-1)?.push(block);
  for (const [index, block] of blocks.entries()) {
    const [head, tail] = [index > 0 ? CONTEXT_LINES : 0, index < blocks.length - 1 ? CONTEXT_LINES : 0];
    if (block.side !== 'same' || block.lineCount <= head + tail + CONTEXT_LINES) {
      add(block);
      continue;
    }
    if (head > 0) add(linesOf(block, 0, head));
    if (head > 0 && tail > 0) hunks.push([]);
    if (tail > 0) add(linesOf(block, block.lineCount - tail, block.lineCount));
  }
  return hunks;
}

/** The entries that differ. `changeCount` also counts those that are not listed. */
export async function compareParts(
  earlier: readonly ConfigurationPart[],
  later: readonly ConfigurationPart[],
): Promise<{ changes: PartChange[]; changeCount: number }> {
  const [before, after] = [new Map(earlier), new Map(later)];
  const paths = [...new Set([...after.keys(), ...before.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort((left, right) => rankOf(left) - rankOf(right));
  const changes: PartChange[] = [];
  let [room, tooLongCount] = [MAX_HUNKS_LENGTH, 0];
  for (const path of paths.slice(0, MAX_LISTED_CHANGES)) {
    const kind = !before.has(path) ? 'added' : after.has(path) ? 'changed' : 'removed';
    const hunks = tooLongCount < MAX_TOO_LONG ? hunksOf(before.get(path), after.get(path)) : null;
    const { length } = JSON.stringify(hunks);
    const fits = length <= room;
    if (fits) room -= length;
    else tooLongCount++;
    changes.push({ path, kind, hunks: fits ? hunks : null });
    await pace();
  }
  return { changes, changeCount: paths.length };
}
