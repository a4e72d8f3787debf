import { hasMoreValuesThan, MAX_JSON_VALUES } from '@countersign/core';
import * as z from 'zod';

const UNIT_BYTES: Readonly<Record<string, number>> = { B: 1, KiB: 2 ** 10, MiB: 2 ** 20 };
const SIZE = /^([1-9]\d{0,8}) ?(B|KiB|MiB)$/;

export const sizeSchema = z.string().regex(SIZE, 'Write a size such as 512KiB or 8MiB.');

export function parseSizeBytes(size: string): number {
  const [, count, unit = ''] = SIZE.exec(size) ?? [];
  const unitBytes = UNIT_BYTES[unit];
  if (unitBytes === undefined) throw new Error(`"${size}" is not a size such as 512KiB or 8MiB.`);
  return Number(count) * unitBytes;
}

const BYTES_FOR_EACH_VALUE = 32;

/** How many values a reply may hold. Raising a connection's limit on bytes raises this too. */
export const maxValuesWithin = (maxBytes: number): number =>
  Math.max(MAX_JSON_VALUES, Math.floor(maxBytes / BYTES_FOR_EACH_VALUE));

export const tooManyValues = (maxBytes: number): string =>
  `holds more than ${maxValuesWithin(maxBytes).toLocaleString('en')} values`;

/** For text that we would look into if it is JSON. */
export const isTooDenseToParse = (text: string): boolean =>
  /^\s*[[{]/.test(text) && hasMoreValuesThan(maxValuesWithin(text.length), text);
