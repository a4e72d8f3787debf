// Timestamps and durations count nanoseconds, as CEL's do. Nothing here reads the host's time zone.
import { ExpressionError } from './errors.ts';

const NANOS_PER_MS = 1_000_000n;
export const NANOS_PER_SECOND = 1_000_000_000n;

const FIRST_INSTANT = BigInt(Date.parse('0001-01-01T00:00:00Z')) * NANOS_PER_MS;
const END_OF_TIME = BigInt(Date.parse('+010000-01-01T00:00:00Z')) * NANOS_PER_MS;
const MAX_DURATION_CHARS = 64;

const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/i;
const OFFSET = /^([+-]?)([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/;
const DURATION_TERM = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|[uµμ]s|ms|s|m|h)/g;

export const NANOS_PER_UNIT = {
  ns: 1n,
  us: 1000n,
  ms: NANOS_PER_MS,
  s: NANOS_PER_SECOND,
  m: 60n * NANOS_PER_SECOND,
  h: 3600n * NANOS_PER_SECOND,
};

/** Never negative, unlike `%`, so that a time before 1970 is rounded down too. */
const remainder = (nanos: bigint, unit: bigint): bigint => ((nanos % unit) + unit) % unit;

const fractionOf = (nanos: bigint): string => `.${String(nanos).padStart(9, '0')}`;

const isInRange = (nanos: bigint): boolean => nanos >= FIRST_INSTANT && nanos < END_OF_TIME;

export class Timestamp {
  /** `nanos` counts from 1970. */
  constructor(readonly nanos: bigint) {
    if (!isInRange(nanos)) throw new ExpressionError('a timestamp must be in the years 1 to 9999');
  }

  get epochMs(): number {
    return Number((this.nanos - remainder(this.nanos, NANOS_PER_MS)) / NANOS_PER_MS);
  }

  toString(): string {
    const fraction = fractionOf(remainder(this.nanos, NANOS_PER_SECOND)).replace(/\.?(000)+$/, '');
    return `${new Date(this.epochMs).toISOString().slice(0, 19)}${fraction}Z`;
  }
}

export const timestampAt = (epochMs: number): Timestamp =>
  new Timestamp(BigInt(Math.floor(epochMs)) * NANOS_PER_MS);

export class Duration {
  constructor(readonly nanos: bigint) {
    if (BigInt.asIntN(64, nanos) !== nanos) throw new ExpressionError('a duration can be at most 292 years');
  }

  toString(): string {
    const length = this.nanos < 0n ? -this.nanos : this.nanos;
    const fraction = fractionOf(length % NANOS_PER_SECOND).replace(/\.?0+$/, '');
    return `${this.nanos < 0n ? '-' : ''}${length / NANOS_PER_SECOND}${fraction}s`;
  }
}

/** Reads an offset from UTC, such as `-02:30`. */
export function parseOffsetMs(text: string): number | undefined {
  const [, sign, hours, minutes, seconds = 0] = OFFSET.exec(text) ?? [];
  if (sign === undefined) return undefined;
  return (sign === '-' ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** Insists on an offset: without one, services in different time zones would disagree. */
export function parseTimestamp(text: string): Timestamp | undefined {
  const [, clock = '', fraction = '', zone = ''] = RFC_3339.exec(text.toUpperCase()) ?? [];
  const offsetMs = zone === 'Z' ? 0 : parseOffsetMs(zone);
  const clockMs = Date.parse(`${clock}Z`);
  if (offsetMs === undefined || Number.isNaN(clockMs)) return undefined;
  // Date rolls 30 February over into March, and 24:00 into the next day.
  if (!new Date(clockMs).toISOString().startsWith(clock)) return undefined;
  const nanos = BigInt(clockMs - offsetMs) * NANOS_PER_MS + BigInt(fraction.padEnd(9, '0'));
  return isInRange(nanos) ? new Timestamp(nanos) : undefined;
}

/** Reads a duration as Go writes it: `90m`, `-1.5h`, `2h45m` or `0`. */
export function parseDuration(text: string): Duration {
  if (text.length > MAX_DURATION_CHARS) {
    throw new ExpressionError(`duration() takes at most ${MAX_DURATION_CHARS} characters`);
  }
  const terms = text.replace(/^[+-]/, '');
  if (terms !== '0' && (terms === '' || terms.replace(DURATION_TERM, '') !== '')) {
    throw new ExpressionError('duration() cannot read this text');
  }
  let nanos = 0n;
  for (const [, whole = '', fraction = '', unit = ''] of terms.matchAll(DURATION_TERM)) {
    const unitNanos = NANOS_PER_UNIT[unit.replace(/[µμ]/, 'u') as keyof typeof NANOS_PER_UNIT];
    nanos += (BigInt(whole + fraction) * unitNanos) / 10n ** BigInt(fraction.length);
  }
  return new Duration(text.startsWith('-') ? -nanos : nanos);
}
