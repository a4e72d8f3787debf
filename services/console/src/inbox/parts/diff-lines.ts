import { aroundFold, linesOfBlock, spansOfLine, type Block } from '@countersign/core';
import { Markup, markup, type Content } from '../markup.ts';
import { CARRIAGE_RETURN, counted, folded, pointedOut } from './text.ts';

export const SIDE_LABELS = { removed: 'Removed', added: 'Added', same: 'Unchanged' } as const;

/** A browser takes seconds to lay out many more, so the rest of them wait behind a fold that counts them. */
const MAX_OPEN_CHANGED_LINES = 5000;
const LINES_PER_CHUNK = 1000;

/** One line of a block, with its changed words marked. */
export function showLine(line: readonly string[], block: Block): Content {
  const spans = spansOfLine(line, block).filter(({ text }) => text !== '');
  const texts = spans.map(({ text }) => text);
  const endsInReturn = texts.at(-1)?.endsWith('\r') === true;
  if (endsInReturn) texts.push((texts.pop() as string).slice(0, -1));
  const shown = pointedOut(texts);
  return spans.map(({ text, is }, index) => {
    const content = [shown[index], endsInReturn && index === spans.length - 1 && CARRIAGE_RETURN];
    if (is === 'plain') return content;
    if (is === 'folded') return folded(counted(text.length, 'unchanged character'), content);
    return block.side === 'removed' ? markup`<del>${content}</del>` : markup`<ins>${content}</ins>`;
  });
}

/** The browser numbers the lines. They are joined as they are made, which takes far less memory. */
function listOf(block: Block, lines: Iterator<string[]>, skipped: number, count: number): Content {
  if (count === 0) return undefined;
  let html = '';
  for (let done = 0; done < count; done += LINES_PER_CHUNK) {
    const rows = Array.from(
      { length: Math.min(LINES_PER_CHUNK, count - done) },
      () => markup`<li>${showLine(lines.next().value as string[], block)}</li>`.html,
    );
    html += rows.join('');
  }
  return markup`<ol class="${block.side}" start="${block.firstLine + skipped}" aria-label="${SIDE_LABELS[block.side]}">${new Markup(html)}</ol>`;
}

const wholeList = (block: Block) => listOf(block, linesOfBlock(block), 0, block.lineCount);

function unchanged(block: Block, isFirst: boolean, isLast: boolean): Content {
  const cut = aroundFold(block, isFirst, isLast);
  if (!cut) return wholeList(block);
  const [head, middle, tail] = cut;
  return [
    wholeList(head),
    folded(counted(middle.lineCount, 'unchanged line'), wholeList(middle)),
    wholeList(tail),
  ];
}

export function showBlocks(blocks: readonly Block[]): Content {
  let room = MAX_OPEN_CHANGED_LINES;
  const shown = blocks.map((block, index) => {
    if (block.side === 'same') return unchanged(block, index === 0, index === blocks.length - 1);
    // The beginning of every change stays in view, however many lines came before it.
    const openCount = Math.min(block.lineCount, Math.max(room, 3));
    room -= openCount;
    const [lines, restCount] = [linesOfBlock(block), block.lineCount - openCount];
    const summary = markup`<strong>${counted(restCount, `more ${block.side} line`)}</strong>`;
    return [
      listOf(block, lines, 0, openCount),
      restCount > 0 && folded(summary, listOf(block, lines, openCount, restCount)),
    ];
  });
  const lastLine = blocks.reduce(
    (last, { firstLine, lineCount }) => Math.max(last, firstLine + lineCount),
    0,
  );
  return markup`<div class="diff-lines${lastLine > 1000 && ' many'}">${shown}</div>`;
}
