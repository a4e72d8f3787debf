import { styleText } from 'node:util';
import {
  aroundFold,
  beforeFold,
  COARSE_COMPARISON,
  describeTextChange,
  isWithinOneLine,
  labelOfMember,
  linesOfBlock,
  NOTES_ON_JSON,
  spansOfLine,
  visibleJson,
  wholeBlock,
} from '@countersign/core';
import type {
  Block,
  Comparison,
  Difference,
  Entry,
  FileComparison,
  Json,
  Side,
  TextDifference,
} from '@countersign/core';
import { visible, visibleParts } from './text.ts';

/** Changed words are in the brackets of `git diff --word-diff`, so they can be found without colour. */
const SIDES = {
  removed: { sign: '-', open: '[-', close: '-]', colour: 'red' },
  added: { sign: '+', open: '{+', close: '+}', colour: 'green' },
  same: { sign: ' ', open: '', close: '', colour: 'reset' },
} as const;
const INDENT = '  ';

/** `styleText` adds nothing unless standard output is a terminal that wants colour. */
const styled = (format: Parameters<typeof styleText>[0], text: string) =>
  styleText(format, text, { stream: process.stdout });

const row = (side: Side, indent: string, text: string) =>
  side === 'same' ? `  ${indent}${text}` : styled(SIDES[side].colour, `${SIDES[side].sign} ${indent}${text}`);

const leftOut = (count: number, noun: string) =>
  `… ${count.toLocaleString('en')} unchanged ${noun}${count === 1 ? '' : 's'} …`;

function lineOf(line: readonly string[], block: Block): string {
  const spans = spansOfLine(line, block).filter(({ text }) => text !== '');
  const shown = visibleParts(spans.map(({ text }) => text));
  const { open, close } = SIDES[block.side];
  return spans
    .map(({ text, is }, index) => {
      if (is === 'folded') return ` ${leftOut(text.length, 'character')} `;
      return is === 'marked' ? styled('inverse', `${open}${shown[index] ?? ''}${close}`) : shown[index];
    })
    .join('');
}

function* blockRows(blocks: readonly Block[], indent: string): Generator<string> {
  const last = blocks.reduce(
    (most, { firstLine, lineCount }) => Math.max(most, firstLine + lineCount - 1),
    0,
  );
  function* numbered(block: Block): Generator<string> {
    let number = block.firstLine;
    for (const line of linesOfBlock(block))
      yield row(
        block.side,
        indent,
        `${String(number++).padStart(String(last).length)}  ${lineOf(line, block)}`,
      );
  }
  for (const [index, block] of blocks.entries()) {
    const cut = block.side === 'same' && aroundFold(block, index === 0, index === blocks.length - 1);
    yield* numbered(cut ? cut[0] : block);
    if (!cut) continue;
    yield row('same', indent, leftOut(cut[1].lineCount, 'line'));
    yield* numbered(cut[2]);
  }
}

function* valueRows(side: Side, indent: string, label: string, value: Json): Generator<string> {
  for (const line of `${label}${visibleJson(value)}`.split('\n')) yield row(side, indent, visible(line));
}

function* textRows(difference: TextDifference, indent: string): Generator<string> {
  const { asJson, blocks } = difference;
  if (asJson === 'too large') yield row('same', indent, NOTES_ON_JSON.tooLarge);
  else if (asJson?.kind === 'same') yield row('same', indent, NOTES_ON_JSON.same);
  else if (asJson) {
    yield row('same', indent, 'As JSON:');
    yield* rowsOf(asJson, indent + INDENT);
    yield row('same', indent, 'As text:');
  }
  if (!isWithinOneLine(difference)) yield row('same', indent, describeTextChange(difference));
  yield* blockRows(blocks, indent);
}

const labelOf = (name: string | number) => `${visible(labelOfMember(name))}: `;

function* entryRows(entry: Entry, noun: string, indent: string): Generator<string> {
  if (entry.side !== 'changed') {
    const [open, rest] = entry.side === 'same' ? beforeFold(entry.members) : [entry.members, []];
    for (const [name, value] of open) yield* valueRows(entry.side, indent, labelOf(name), value);
    if (rest.length > 0) yield row('same', indent, leftOut(rest.length, noun));
    return;
  }
  const { name, difference } = entry;
  if (difference.kind === 'text' && isWithinOneLine(difference) && !difference.asJson) {
    for (const block of difference.blocks)
      yield row(block.side, indent, `${labelOf(name)}"${lineOf(block.parts, block)}"`);
    return;
  }
  yield row('same', indent, labelOf(name).trimEnd());
  yield* rowsOf(difference, indent + INDENT);
}

const wholeSide = (side: Side, value: Json, other: Json, indent: string) =>
  typeof value === 'string' && value !== '' && other === null
    ? blockRows([wholeBlock(side, value)], indent)
    : valueRows(side, indent, '', value);

function* rowsOf(difference: Difference, indent: string): Generator<string> {
  switch (difference.kind) {
    case 'same':
      yield row('same', indent, 'Before and after are the same.');
      return;
    case 'replaced':
      yield* wholeSide('removed', difference.before, difference.after, indent);
      yield* wholeSide('added', difference.after, difference.before, indent);
      return;
    case 'text':
      yield* textRows(difference, indent);
      return;
    case 'object':
    case 'list':
      for (const entry of difference.entries)
        yield* entryRows(entry, difference.kind === 'list' ? 'item' : 'field', indent);
  }
}

/** Lines that are safe to print. Every change is there, with what is unchanged around it. */
export const describeComparison = ({ difference, isCoarse }: Comparison): string[] => [
  ...(isCoarse ? [COARSE_COMPARISON] : []),
  ...rowsOf(difference, ''),
];

function* fileRows({ path, difference }: FileComparison['files'][number]): Generator<string> {
  yield styled('bold', `File ${visible(path)}`);
  if (difference.kind === 'replaced') {
    const { before, after } = difference;
    yield row('same', '', before === null ? 'Not there before' : 'Not there afterwards');
    yield* before === null ? wholeSide('added', after, before, '') : wholeSide('removed', before, after, '');
  } else yield* rowsOf(difference, '');
}

export const describeFiles = ({ files, isCoarse }: FileComparison): string[] => [
  ...(isCoarse ? [COARSE_COMPARISON] : []),
  ...files.flatMap((file) => [...fileRows(file)]),
];
