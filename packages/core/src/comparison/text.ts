import { spend, type Effort } from './effort.ts';
import { changedLines, changedWords, joinStretches, type Replacement, type Stretch } from './stretches.ts';

export type Side = 'same' | 'removed' | 'added';

/** Whole lines that follow each other. Those that are not added make up the old text, and those not removed the new. */
export interface Block {
  readonly side: Side;
  /** Counted from 1: in the old text if the lines were removed, and otherwise in the new. */
  readonly firstLine: number;
  readonly lineCount: number;
  /** The text, cut so that every second part is a change within the lines. A block with one part has no marks. */
  readonly parts: readonly string[];
}

function countLines(text: string): number {
  let count = text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export const wholeBlock = (side: Side, text: string): Block => ({
  side,
  firstLine: 1,
  lineCount: countLines(text),
  parts: [text],
});

const textOf = (stretch: Stretch, side: keyof Replacement) =>
  typeof stretch === 'string' ? stretch : stretch[side];

function partsOf(stretches: readonly Stretch[], side: keyof Replacement): string[] {
  const parts = stretches.map((stretch) => textOf(stretch, side));
  return typeof stretches[0] === 'string' ? parts : ['', ...parts];
}

/** The changes past the last that may be told apart become one. */
function withinPlaces(stretches: readonly Stretch[], effort: Effort): readonly Stretch[] {
  const first = stretches.findIndex((stretch) => typeof stretch !== 'string' && !spend(effort, 'places'));
  if (first < 0) return stretches;
  const end = stretches.findLastIndex((stretch) => typeof stretch !== 'string') + 1;
  const rest = (side: keyof Replacement) =>
    stretches
      .slice(first, end)
      .map((stretch) => textOf(stretch, side))
      .join('');
  return [
    ...stretches.slice(0, first),
    { before: rest('before'), after: rest('after') },
    ...stretches.slice(end),
  ];
}

const HAS_WORD = /[\p{L}\p{N}]/u;

/**
 * Cuts a changed block after each line that is still like its old self, so that the two are shown together. Lines that
 * have nothing in common stay in one group.
 */
function groupsOf(stretches: readonly Stretch[], effort: Effort): Stretch[][] {
  const groups: Stretch[][] = [];
  let [group, isAlike] = [[] as Stretch[], false];
  const close = (last: string) => {
    groups.push(joinStretches([...group, last]));
    [group, isAlike] = [[], false];
  };
  for (const stretch of stretches) {
    if (typeof stretch !== 'string') {
      group.push(stretch);
      continue;
    }
    const [firstEnd, lastEnd] = [stretch.indexOf('\n') + 1, stretch.lastIndexOf('\n') + 1];
    const isCut = firstEnd > 0 && effort.places > 0 && (isAlike || HAS_WORD.test(stretch.slice(0, lastEnd)));
    if (isCut) {
      effort.places--;
      close(stretch.slice(0, firstEnd));
      close(stretch.slice(firstEnd, lastEnd));
    }
    const rest = isCut ? stretch.slice(lastEnd) : stretch;
    group.push(rest);
    isAlike ||= HAS_WORD.test(rest);
  }
  close('');
  return groups.filter(({ length }) => length > 0);
}

export function compareText(before: string, after: string, effort: Effort): Block[] {
  const blocks: Block[] = [];
  const next = { before: 1, after: 1 };

  function add(side: Side, parts: readonly string[]): void {
    const text = parts.join('');
    if (!text) return;
    const lineCount = countLines(text);
    const last = blocks.at(-1);
    if (side === 'same' && last?.side === 'same')
      blocks[blocks.length - 1] = {
        side,
        firstLine: last.firstLine,
        lineCount: last.lineCount + lineCount,
        parts: [(last.parts[0] as string) + text],
      };
    else blocks.push({ side, firstLine: side === 'removed' ? next.before : next.after, lineCount, parts });
    if (side !== 'added') next.before += lineCount;
    if (side !== 'removed') next.after += lineCount;
  }

  function addGroup(group: readonly Stretch[]): void {
    if (group.every((stretch) => typeof stretch === 'string')) add('same', group);
    else {
      add('removed', partsOf(group, 'before'));
      add('added', partsOf(group, 'after'));
    }
  }

  for (const stretch of withinPlaces(changedLines({ before, after }, effort), effort)) {
    if (typeof stretch === 'string') add('same', [stretch]);
    else if (!stretch.after) add('removed', [stretch.before]);
    else if (!stretch.before) add('added', [stretch.after]);
    else groupsOf(changedWords(stretch, effort), effort).forEach(addGroup);
  }
  return blocks;
}
