import { codePointOf, cutAtForeignLetters, HIDDEN_CHARACTER, isoTime } from '@countersign/core';
import type { ForeignLetter } from '@countersign/core';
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

const markForeign = ({ letter, script }: ForeignLetter) =>
  markup`<mark class="foreign-letter" title="A letter from another script">${letter}<small>${script} ${codePointOf(letter)}</small></mark>`;

/** Marks the hidden characters and foreign letters in each part of one line. */
export const pointedOut = (parts: readonly string[]): Content[] =>
  cutAtForeignLetters(parts).map((pieces) =>
    pieces.map((piece) =>
      typeof piece === 'string'
        ? piece.split(HIDDEN_RUN).map((part, index) => (index % 2 ? markHidden(part) : part))
        : markForeign(piece),
    ),
  );

/** Text on one line, in which overrides, escapes and invisible characters are shown for what they are. */
export const visible = (text: string): Markup => markup`<bdi dir="ltr">${pointedOut([text])}</bdi>`;

/** The first half of a Windows line break. It is ordinary, but a script or a diff can depend on it. */
export const CARRIAGE_RETURN = markup`<span class="line-break">CR</span>`;
const LINE_BREAK = markup`<span class="line-break">↵</span> `;

function visibleChunk(text: string, isAtEnd: boolean): string {
  const lines = text.split('\n');
  const shown = lines.map((line, index) => {
    const endsInReturn = line.endsWith('\r') && !(isAtEnd && index === lines.length - 1);
    return markup`${pointedOut([endsInReturn ? line.slice(0, -1) : line])}${endsInReturn && CARRIAGE_RETURN}`
      .html;
  });
  return shown.join('\n');
}

/** Lines are joined as they are made, since the parts of a line take many times the memory of its HTML. */
export function visibleLines(text: string): Markup {
  const chunks: string[] = [];
  for (let from = 0; from <= text.length;) {
    const found = text.indexOf('\n', from + CHUNK_LENGTH);
    const end = found < 0 ? text.length : found;
    chunks.push(visibleChunk(text.slice(from, end), found < 0));
    from = end + 1;
  }
  return markup`<bdi dir="ltr" class="lines">${new Markup(chunks.join('\n'))}</bdi>`;
}

/** For lists, where the whole text is one link away. It is copied, since a slice would keep all of it in memory. */
export function beginningOf(text: string, length = PREVIEW_LENGTH): Content {
  const isCut = text.length > length;
  // Half of a character or of a line break would be marked as hidden.
  const start = isCut ? structuredClone(text.slice(0, length)).replace(/[\p{Cs}\r]$/u, '') : text;
  const lines = start.split(/\r?\n/).map((line, index) => [index > 0 && LINE_BREAK, pointedOut([line])]);
  return markup`<bdi dir="ltr">${lines}</bdi>${isCut && '…'}`;
}

export const folded = (summary: Content, content: Content): Markup =>
  markup`<details class="fold"><summary>${summary}</summary>${content}</details>`;

export const isLong = (text: string): boolean =>
  text.length > MAX_OPEN_LENGTH || text.split('\n', MAX_OPEN_LINES + 1).length > MAX_OPEN_LINES;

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
