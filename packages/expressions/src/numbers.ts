import { spend, STEPS } from './budget.ts';
import { ExpressionError } from './errors.ts';
import { Timestamp } from './time.ts';
import { asInteger, asList, asNumber, exact, type Value } from './values.ts';

const MAX_RANGE_ITEMS = 100_000;
const MAX_DIGITS = 20;
const STEPS_TO_ROUND = 80;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const formatters: Intl.NumberFormat[] = [];

/** Rounds the decimal as written, half away from zero. `toFixed` rounds the binary value: 1.005 to 1.00. */
export function fixed(value: Value, digits: Value, usedBy: string): string {
  const count = asInteger(digits, usedBy);
  if (count < 0 || count > MAX_DIGITS) throw new ExpressionError(`${usedBy} takes 0 to ${MAX_DIGITS} digits`);
  spend(STEPS_TO_ROUND);
  const formatter = (formatters[count] ??= new Intl.NumberFormat('en-US', {
    useGrouping: false,
    signDisplay: 'negative',
    minimumFractionDigits: count,
    maximumFractionDigits: count,
  }));
  return formatter.format(asNumber(value, usedBy));
}

export const round = (value: Value, digits: Value = 0): number => Number(fixed(value, digits, 'round()'));

export const cents = (value: Value): number => exact(Number(fixed(value, 2, 'cents()').replace('.', '')));

export const sum = (list: Value): number =>
  asList(list, 'sum()').reduce<number>((total, item) => exact(total + asNumber(item, 'sum()')), 0);

export function range(from: Value, to: Value): number[] {
  const first = asInteger(from, 'range()');
  const length = asInteger(to, 'range()') - first;
  if (length > MAX_RANGE_ITEMS) throw new ExpressionError(`range() gives at most ${MAX_RANGE_ITEMS} numbers`);
  spend(Math.max(0, length) * STEPS.builtItem);
  return Array.from({ length }, (_, offset) => first + offset);
}

export function toDouble(value: Value): number {
  if (typeof value !== 'string') return asNumber(value, 'double()');
  spend(2 * value.length);
  if (!DECIMAL.test(value)) throw new ExpressionError('double() needs text that is a decimal number');
  return exact(Number(value));
}

export function toInt(value: Value): number {
  if (value instanceof Timestamp) return Math.floor(value.epochMs / 1000);
  if (typeof value !== 'string') return exact(Math.trunc(asNumber(value, 'int()')));
  spend(2 * value.length);
  if (!/^[+-]?\d+$/.test(value)) throw new ExpressionError('int() needs text that is a whole number');
  return exact(Number(value));
}

export function toUint(value: Value): number {
  const number = toInt(value);
  if (number < 0 || (typeof value === 'number' && value < 0))
    throw new ExpressionError('uint() cannot take a negative number');
  return number;
}
