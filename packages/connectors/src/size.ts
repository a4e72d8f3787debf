import { z } from 'zod';

const UNIT_BYTES: Readonly<Record<string, number>> = { B: 1, KiB: 2 ** 10, MiB: 2 ** 20 };
const SIZE = /^([1-9]\d{0,8}) ?(B|KiB|MiB)$/;

export const sizeSchema = z.string().regex(SIZE, 'Write a size such as 512KiB or 8MiB.');

export function parseSizeBytes(size: string): number {
  const [, count, unit = ''] = SIZE.exec(size) ?? [];
  const unitBytes = UNIT_BYTES[unit];
  if (unitBytes === undefined) throw new Error(`"${size}" is not a size such as 512KiB or 8MiB.`);
  return Number(count) * unitBytes;
}
