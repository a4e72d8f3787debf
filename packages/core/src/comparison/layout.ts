// What the inbox and the command line both need in order to draw a comparison.
import type { Json } from '../values/json.ts';
import type { Member } from './pairs.ts';
import type { Block } from './text.ts';
import type { TextDifference } from './compare.ts';

const CONTEXT_LINES = 3;
/** Fewer lines or characters than these are not worth folding. */
const MIN_FOLDED = { lines: 3, characters: 200 };
const CONTEXT_CHARACTERS = 80;

export const COARSE_COMPARISON =
  'There is too much here to compare closely. Every change is shown, but some of what is marked may be unchanged.';

export const NOTES_ON_JSON = {
  same: 'As JSON, both hold the same values. Only the text differs.',
  tooLarge: 'This is too large to compare as JSON, so it is compared only as text.',
};

/** The lines of a block without their line feeds, each cut like the block, so that every second part is marked. */
export function* linesOfBlock({ parts }: Block): Generator<string[]> {
  let line: string[] = [];
  for (const [index, part] of parts.entries()) {
    const isMarked = index % 2 === 1;
    let from = 0;
    for (let end = part.indexOf('\n'); end >= 0; end = part.indexOf('\n', from)) {
      line.push(part.slice(from, end));
      yield line;
      [line, from] = [isMarked ? [''] : [], end + 1];
    }
    line.push(part.slice(from));
  }
  if (line.some(Boolean)) yield line;
}

/** Cuts an unchanged block into the lines that follow a change, those to fold, and those that lead to the next. */
export function aroundFold(
  block: Block,
  isFirst: boolean,
  isLast: boolean,
): [Block, Block, Block] | undefined {
  const [headCount, tailCount] = [isFirst ? 0 : CONTEXT_LINES, isLast ? 0 : CONTEXT_LINES];
  const foldedCount = block.lineCount - headCount - tailCount;
  if (foldedCount < MIN_FOLDED.lines) return undefined;
  const text = block.parts.join('');
  let [headEnd, tailStart] = [0, text.length];
  for (let count = 0; count < headCount; count++) headEnd = text.indexOf('\n', headEnd) + 1;
  for (let count = 0; count < tailCount; count++) tailStart = text.lastIndexOf('\n', tailStart - 2) + 1;
  const slice = (skipped: number, lineCount: number, from: number, to?: number): Block => ({
    side: 'same',
    firstLine: block.firstLine + skipped,
    lineCount,
    parts: [text.slice(from, to)],
  });
  return [
    slice(0, headCount, 0, headEnd),
    slice(headCount, foldedCount, headEnd, tailStart),
    slice(headCount + foldedCount, tailCount, tailStart),
  ];
}

const isBrief = (value: Json) =>
  typeof value === 'string'
    ? value.length <= CONTEXT_CHARACTERS
    : typeof value !== 'object' || value === null;

/** Cuts unchanged members into the first few brief ones, which tell the reader where they are, and those to fold. */
export function beforeFold(members: readonly Member[]): [readonly Member[], readonly Member[]] {
  const most = members.length < CONTEXT_LINES + MIN_FOLDED.lines ? members.length : CONTEXT_LINES;
  const end = members.findIndex(([, value], index) => index >= most || !isBrief(value));
  return end < 0 ? [members, []] : [members.slice(0, end), members.slice(end)];
}

export const labelOfMember = (name: Member[0]): string => (typeof name === 'number' ? `[${name}]` : name);

/** Two strings of one line each need no line numbers. */
export const isWithinOneLine = ({ before, after }: TextDifference): boolean =>
  before !== '' && after !== '' && !before.includes('\n') && !after.includes('\n');

export interface Span {
  readonly text: string;
  readonly is: 'plain' | 'marked' | 'folded';
}

/** Not between the halves of a surrogate pair. */
const wholeCharacterAt = (text: string, at: number) =>
  /[\udc00-\udfff]/.test(text.charAt(at)) ? at + 1 : at;

/** The spans of a line. The middle of a long unchanged stretch is folded, but never any of a line that is all new. */
export function spansOfLine(line: readonly string[], { side, parts }: Block): Span[] {
  const mayFold = side === 'same' || parts.length > 1;
  return line.flatMap((text, index): Span[] => {
    if (index % 2 === 1) return [{ text, is: 'marked' }];
    if (!mayFold || text.length < 2 * CONTEXT_CHARACTERS + MIN_FOLDED.characters)
      return [{ text, is: 'plain' }];
    const from = wholeCharacterAt(text, CONTEXT_CHARACTERS);
    const to = wholeCharacterAt(text, text.length - CONTEXT_CHARACTERS);
    return [
      { text: text.slice(0, from), is: 'plain' },
      { text: text.slice(from, to), is: 'folded' },
      { text: text.slice(to), is: 'plain' },
    ];
  });
}

/** Such as "2 lines removed, 1 added." It also tells of a last line break, which no line can show. */
export function describeTextChange({ before, after, blocks }: TextDifference): string {
  const countOf = (side: Block['side']) =>
    blocks.reduce((sum, block) => sum + (block.side === side ? block.lineCount : 0), 0);
  const [removed, added] = [countOf('removed'), countOf('added')];
  const counts = `${removed.toLocaleString('en')} ${removed === 1 ? 'line' : 'lines'} removed, ${added.toLocaleString('en')} added.`;
  if (!before || !after) return `${counts} The text ${before ? 'is now' : 'was'} empty.`;
  if (before.endsWith('\n') === after.endsWith('\n')) return counts;
  return `${counts} The text ${after.endsWith('\n') ? 'now ends' : 'no longer ends'} with a line break.`;
}
