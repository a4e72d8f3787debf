import { InputError } from '../errors.ts';

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
export const DURATION = /^([1-9]\d{0,5})(ms|s|m|h|d)$/;
export const ADVICE = 'a whole number and a unit, such as 500ms, 10s, 15m, 24h or 30d';

export function parseDurationMs(text: string): number {
  const [, count, unit] = DURATION.exec(text) ?? [];
  if (!unit) throw new InputError(`${JSON.stringify(text)} is not a duration. Write ${ADVICE}.`);
  return Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS];
}
