import { InputError } from '@countersign/core';
import type { Page } from './port.ts';

export const ORDERS = {
  newest: { column: 'proposed_at_ms', direction: 'DESC', beyond: '<' },
  expiring: { column: 'expires_at_ms', direction: 'ASC', beyond: '>' },
};

/** A cursor names a row, not an offset, so new proposals do not shift later pages. */
export const encodeCursor = (timeMs: number, id: string): string =>
  Buffer.from(`${timeMs}:${id}`).toString('base64url');

const partsOf = (cursor: string) =>
  /^(\d{1,15}):([0-9a-f-]+)$/.exec(Buffer.from(cursor, 'base64url').toString());

export const isCursor = (text: string): boolean => partsOf(text) !== null;

export function decodeCursor(cursor: string): [timeMs: number, id: string] {
  const [, timeMs, id] = partsOf(cursor) ?? [];
  if (!id)
    throw new InputError('That cursor did not come from this API. Pass the `next` of the page before.');
  return [Number(timeMs), id];
}

export interface Found {
  readonly id: string;
  /** The value by which the rows are ordered. */
  readonly timeMs: number;
}

/** `rows` go beyond `limit` if there is a next page. */
export function pageOf(rows: readonly Found[], limit: number): Omit<Page, 'isComplete'> {
  const cursorAfter = (index: number) => {
    const { timeMs, id } = rows[index] as Found;
    return encodeCursor(timeMs, id);
  };
  return {
    ids: rows.slice(0, limit).map(({ id }) => id),
    next: rows.length > limit ? cursorAfter(limit - 1) : null,
    cursorAfter,
  };
}
