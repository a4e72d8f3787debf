import { codePointOf, HIDDEN_CHARACTER, isoTime } from '@countersign/core';
import { Markup, markup, type Content } from '../markup.ts';

/** Longer text is folded, with its beginning shown. */
const MAX_OPEN_LENGTH = 1500;
const MAX_OPEN_LINES = 30;
const PREVIEW_LENGTH = 240;
const CHUNK_LENGTH = 8192;

const HIDDEN_RUN = new RegExp(`((?:${HIDDEN_CHARACTER.source})+)`, 'u');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

function markHidden(run: string): Markup {
  if (/^\t+$/.test(run)) return markup`<span class="tab" title="Tab">${run}</span>`;
  const names = Array.from(run, codePointOf).join(' ');
  return markup`<mark class="hidden-character" title="Not visible by itself">${names}</mark>`;
}

/** Text on one line, in which overrides, escapes and invisible characters are shown for what they are. */
export const visible = (text: string): Markup =>
  markup`<bdi dir="ltr">${text.split(HIDDEN_RUN).map((part, index) => (index % 2 ? markHidden(part) : part))}</bdi>`;

/** Lines are joined as they are made, since the parts of a line take many times the memory of its HTML. */
export function visibleLines(text: string): Markup {
  const chunks: string[] = [];
  for (let from = 0; from <= text.length;) {
    const found = text.indexOf('\n', from + CHUNK_LENGTH);
    const end = found < 0 ? text.length : found;
    chunks.push(
      text
        .slice(from, end)
        .split('\n')
        .map((line) => visible(line).html)
        .join('\n'),
    );
    from = end + 1;
  }
  return markup`<span class="lines">${new Markup(chunks.join('\n'))}</span>`;
}

/** For lists, where the whole text is one link away. It is copied, since a slice would keep all of it in memory. */
export const beginningOf = (text: string, length = PREVIEW_LENGTH): Content =>
  text.length > length ? [visible(structuredClone(text.slice(0, length))), '…'] : visible(text);

export const folded = (summary: Content, content: Content): Markup =>
  markup`<details class="fold"><summary>${summary}</summary>${content}</details>`;

export const isLong = (text: string): boolean =>
  text.length > MAX_OPEN_LENGTH || text.split('\n').length > MAX_OPEN_LINES;

/** Text of any length, all of which can be read. */
export function wholeText(text: string): Markup {
  if (!isLong(text)) return visibleLines(text);
  const summary = markup`<span class="preview">${beginningOf(text)}</span>
    <span class="more">Show all ${counted(text.length, 'character')}</span>`;
  return markup`<details class="long"><summary>${summary}</summary>${visibleLines(text)}</details>`;
}

/** The browser rewrites it: as a local time, as an age, or as the time that is left. */
export function time(timeMs: number, as: 'clock' | 'age' | 'left' = 'clock'): Markup {
  const iso = isoTime(timeMs);
  return markup`<time datetime="${iso}" title="${iso}" data-as="${as}">${iso.slice(0, 19).replace('T', ' ')} UTC</time>`;
}

export const code = (text: string): Markup => markup`<code>${visible(text)}</code>`;
