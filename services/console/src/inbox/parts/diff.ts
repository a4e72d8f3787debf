import { findChanges, type Change, type Json, type Translation } from '@countersign/core';
import { diffLines, diffWordsWithSpace } from 'diff';
import { markup, type Content, type Markup } from '../markup.ts';
import { counted, folded, visible, visibleLines, wholeText } from './text.ts';
import { facts, showValue } from './values.ts';

/** Past these, the two sides are shown whole instead of being compared. */
const DIFF_LIMITS = { maxEditLength: 1000, timeout: 200 };
const MAX_WORD_DIFF_LENGTH = 2000;
/** Comparing words may take the square of their length, and a diff may have hundreds of places to compare. */
const MAX_WORD_DIFF_WORK = 4 * MAX_WORD_DIFF_LENGTH ** 2;
const MAX_LISTED_CHANGES = 500;
const MAX_OPEN_CONTEXT_LINES = 8;

const SIDES = { removed: ['−', 'Removed'], added: ['+', 'Added'], same: ['', 'Unchanged'] } as const;

const hunk = (side: keyof typeof SIDES, content: Content) =>
  markup`<div class="hunk ${side}"><span class="sign" role="img" aria-label="${SIDES[side][1]}">${SIDES[side][0]}</span><div>${content}</div></div>`;

function replacement(before: string, after: string, byWords = true): Content {
  const words =
    byWords &&
    before.length + after.length <= MAX_WORD_DIFF_LENGTH &&
    diffWordsWithSpace(before, after, DIFF_LIMITS);
  if (!words) return [hunk('removed', wholeText(before)), hunk('added', wholeText(after))];
  const side = (name: 'removed' | 'added', other: 'removed' | 'added') =>
    hunk(
      name,
      words
        .filter((word) => !word[other])
        .map((word) => (word[name] ? markup`<b>${visibleLines(word.value)}</b>` : visibleLines(word.value))),
    );
  return [side('removed', 'added'), side('added', 'removed')];
}

function textDiff(before: string, after: string): Content {
  const parts = diffLines(before, after, DIFF_LIMITS);
  if (!parts) return replacement(before, after);
  let comparisonsLeft = MAX_WORD_DIFF_WORK;
  const mayCompare = (length: number) =>
    length <= MAX_WORD_DIFF_LENGTH && (comparisonsLeft -= length ** 2) >= 0;
  return parts.map(({ value, added, removed, count }, index) => {
    const [previous, next] = [parts[index - 1], parts[index + 1]];
    if (removed)
      return next?.added
        ? replacement(value, next.value, mayCompare(value.length + next.value.length))
        : hunk('removed', wholeText(value));
    if (added) return !previous?.removed && hunk('added', wholeText(value));
    const isShort = count <= MAX_OPEN_CONTEXT_LINES;
    return hunk(
      'same',
      isShort ? wholeText(value) : folded(counted(count, 'unchanged line'), visibleLines(value)),
    );
  });
}

export function showChanges(changes: readonly Change[], [was, now] = ['Before', 'After']): Markup {
  if (changes.length > MAX_LISTED_CHANGES) return showValue(changes as unknown as Json);
  const cell = (side: 'removed' | 'added', value: Json | undefined) =>
    value === undefined
      ? markup`<td class="quiet">not there</td>`
      : markup`<td class="${side}">${showValue(value)}</td>`;
  const rows = changes.map(
    ({ path, before, after }) =>
      markup`<tr><th scope="row">${visible(path || 'value')}</th>${cell('removed', before)}${cell('added', after)}</tr>`,
  );
  return markup`<table class="changes"><thead><tr><th>Field</th><th>${was}</th><th>${now}</th></tr></thead>
    <tbody>${rows}</tbody></table>`;
}

export function showDiff({ before, after }: NonNullable<Translation['diff']>): Content {
  const changes = findChanges(before, after);
  if (changes.length === 0)
    return markup`<p class="quiet">Before and after are the same.</p>${showValue(after)}`;
  if (typeof after === 'string' && (before === null || typeof before === 'string')) {
    const nothing =
      !before &&
      hunk('same', markup`<span class="quiet">${before === null ? 'Not there' : 'Empty'} before</span>`);
    return markup`<div class="diff">${nothing}${textDiff(before ?? '', after)}</div>`;
  }
  const whole = facts({ Before: showValue(before), After: showValue(after) });
  return [showChanges(changes), folded('Both sides in full', whole)];
}
