import { InputError } from '../errors.ts';

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
export const DURATION = /^([1-9]\d{0,5})(ms|s|m|h|d)$/;
export const ADVICE = 'a whole number and a unit, such as 500ms, 10s, 15m, 24h or 30d';

/** What to write in place of a text that is no duration. */
export function adviceOnDuration(text: string): string {
  const [, digits] = /^(\d+)(?:ms|s|m|h|d)$/.exec(text) ?? [];
  if (digits === undefined) return ADVICE;
  if (Number(digits) === 0) return 'a time longer than zero, such as 10s or 15m';
  return digits.startsWith('0')
    ? 'the number without a zero in front'
    : 'at most six digits, with a larger unit';
}

export function parseDurationMs(text: string): number {
  const [, count, unit] = DURATION.exec(text) ?? [];
  if (!unit)
    throw new InputError(`${JSON.stringify(text)} is not a duration. Write ${adviceOnDuration(text)}.`);
  return Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS];
}
