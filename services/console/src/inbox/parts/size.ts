// Markup can be a hundred times as large as the text that it shows, so a page works out its size before it is built.
import { foreignLettersIn, HIDDEN_CHARACTER, type Proposal } from '@countersign/core';

/** In characters of HTML. It holds the largest ordinary file four times: as arguments, request and both sides of a diff. */
export const MAX_PAGE_LENGTH = 24_000_000;

const LENGTHS = { escaped: 4, line: 12, tab: 40, hidden: 100, foreign: 120, value: 24, indent: 2 };
const MARKED = new RegExp(`[&<>"']|${HIDDEN_CHARACTER.source}`, 'gu');

function lengthOfText(text: string, room: number): number {
  let length = text.length;
  MARKED.lastIndex = 0;
  while (length <= room && MARKED.test(text)) {
    const last = text.charAt(MARKED.lastIndex - 1);
    if (last === '\n') length += LENGTHS.line;
    else if (last === '\r' && text.charAt(MARKED.lastIndex) === '\n') length += LENGTHS.tab;
    else if (last === '\t') length += text.charAt(MARKED.lastIndex) === '\t' ? 0 : LENGTHS.tab;
    else length += `&<>"'`.includes(last) ? LENGTHS.escaped : LENGTHS.hidden;
  }
  const letters = foreignLettersIn(text);
  while (length <= room && !letters.next().done) length += LENGTHS.foreign;
  return length;
}

/** Roughly how much HTML a value needs. Counting stops soon after `room`. */
function lengthOf(value: unknown, room: number, depth = 0): number {
  let length = LENGTHS.value + LENGTHS.line + LENGTHS.indent * depth;
  if (typeof value === 'string') return length + lengthOfText(value, room);
  if (typeof value !== 'object' || value === null) return length;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (length > room) break;
    if (typeof key === 'string') length += lengthOfText(key, room - length);
    length += lengthOf(value[key as keyof object], room - length, depth + 1);
  }
  return length;
}

export const lengthWhenShown = ({ details, explanation }: Proposal, replaced?: Proposal): number =>
  lengthOf([details?.review, explanation, replaced?.details?.review.args], MAX_PAGE_LENGTH);
