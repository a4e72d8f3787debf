import {
  beforeFold,
  COARSE_COMPARISON,
  compareChanges,
  compareFiles,
  compareValues,
  describeTextChange,
  filesIn,
  isWithinOneLine,
  labelOfMember,
  NOTES_ON_JSON,
  visibleJson,
  wholeBlock,
} from '@countersign/core';
import type {
  Change,
  Comparison,
  Difference,
  Entry,
  FileComparison,
  Member,
  Side,
  TextDifference,
  Translation,
} from '@countersign/core';
import { markup, type Content, type Markup } from '../markup.ts';
import { notice } from './blocks.ts';
import { showBlocks, showLine, SIDE_LABELS } from './diff-lines.ts';
import { counted, folded, visible, wholeText } from './text.ts';
import { countLines, MAX_TREE_LINES, showMembers, showValue } from './values.ts';

const SIGNS = { removed: '−', added: '+' } as const;

/** How many more lines of one diff may be drawn as a tree. The rest are plain JSON. */
interface Room {
  lines: number;
}

const hunk = (side: Side, content: Content) =>
  markup`<div class="hunk ${side}">${side !== 'same' && markup`<span class="sign" role="img" aria-label="${SIDE_LABELS[side]}">${SIGNS[side]}</span>`}<div>${content}</div></div>`;

const caption = (words: Content) => markup`<p class="caption">${words}</p>`;

function members(group: readonly Member[], room: Room): Content {
  const lines = group.reduce((sum, [, value]) => sum + countLines(value), 0);
  if (lines <= room.lines) {
    room.lines -= lines;
    return showMembers(group, { isOpen: true });
  }
  const asJson = ([name, value]: Member) =>
    `${typeof name === 'number' ? labelOfMember(name) : visibleJson(name)}: ${visibleJson(value, 0)}`;
  return wholeText(group.map(asJson).join('\n'));
}

function unchangedMembers(group: readonly Member[], noun: string, room: Room): Content {
  const [open, rest] = beforeFold(group);
  return [
    open.length > 0 && hunk('same', members(open, room)),
    rest.length > 0 && folded(counted(rest.length, `unchanged ${noun}`), hunk('same', members(rest, room))),
  ];
}

/** The text always follows its JSON, which cannot show a change of layout, of order or of escapes. */
function withJson({ asJson }: TextDifference, text: Content, room: Room): Content {
  if (!asJson) return text;
  if (asJson === 'too large') return [caption(NOTES_ON_JSON.tooLarge), text];
  if (asJson.kind === 'same') return [caption(NOTES_ON_JSON.same), text];
  return [caption('As JSON'), show(asJson, room), caption('As text'), text];
}

function changedString(label: string, difference: TextDifference, room: Room): Content {
  const rows = difference.blocks.map((block) =>
    hunk(
      block.side,
      markup`<span class="name">${visible(label)}</span> <span class="string"><bdi dir="ltr" class="lines">${showLine(block.parts, block)}</bdi></span>`,
    ),
  );
  return difference.asJson ? nested(label, withJson(difference, rows, room)) : rows;
}

const nested = (label: string, content: Content) =>
  markup`<div class="nested"><span class="name">${visible(label)}</span><div>${content}</div></div>`;

function showEntry(entry: Entry, noun: string, room: Room): Content {
  if (entry.side === 'same') return unchangedMembers(entry.members, noun, room);
  if (entry.side !== 'changed') return hunk(entry.side, members(entry.members, room));
  const [label, { difference }] = [labelOfMember(entry.name), entry];
  if (difference.kind === 'text' && isWithinOneLine(difference))
    return changedString(label, difference, room);
  return nested(label, show(difference, room));
}

const wholeSide = (side: 'removed' | 'added', text: string) =>
  text ? showBlocks([wholeBlock(side, text)]) : hunk(side, showValue(text));

function show(difference: Difference, room: Room): Content {
  switch (difference.kind) {
    case 'same':
      return hunk('same', showValue(difference.value));
    case 'replaced': {
      const { before, after } = difference;
      // A file that is made or deleted.
      if (before === null && typeof after === 'string')
        return [caption('Not there before'), wholeSide('added', after)];
      if (after === null && typeof before === 'string')
        return [caption('Not there afterwards'), wholeSide('removed', before)];
      return [hunk('removed', showValue(before)), hunk('added', showValue(after))];
    }
    case 'text': {
      const summary = !isWithinOneLine(difference) && caption(describeTextChange(difference));
      return withJson(difference, [summary, showBlocks(difference.blocks)], room);
    }
    case 'object':
    case 'list':
      return difference.entries.map((entry) =>
        showEntry(entry, difference.kind === 'list' ? 'item' : 'field', room),
      );
  }
}

const ROUGH = notice('warning', 'This comparison is rough.', COARSE_COMPARISON);
const fullRoom = (): Room => ({ lines: 2 * MAX_TREE_LINES });

const showComparison = ({ difference, isCoarse }: Comparison, legend?: Content) =>
  markup`${isCoarse && ROUGH}<div class="diff">${legend}${show(difference, fullRoom())}</div>`;

function showFiles({ files, isCoarse }: FileComparison): Content {
  const room = fullRoom();
  const shown = files.map(
    ({ path, difference }) =>
      markup`<div class="diff"><p class="file-name">${visible(path)}</p>${difference.kind === 'same' ? caption('Before and after are the same.') : show(difference, room)}</div>`,
  );
  return [isCoarse && ROUGH, shown];
}

export function showChanges(changes: readonly Change[], [was, now] = ['Before', 'After']): Markup {
  const legend = markup`<span class="removed">${SIGNS.removed} ${was}</span> <span class="added">${SIGNS.added} ${now}</span>`;
  return showComparison(compareChanges(changes), caption(legend));
}

export function showDiff({ before, after }: NonNullable<Translation['diff']>): Content {
  const files = filesIn({ before, after });
  if (files) return showFiles(compareFiles(files));
  const comparison = compareValues(before, after);
  if (comparison.difference.kind !== 'same') return showComparison(comparison);
  return markup`<p class="quiet">Before and after are the same.</p>${showValue(after)}`;
}
