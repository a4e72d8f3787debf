import { LRUCache } from 'lru-cache';
import { oncePerBudget, spend } from './budget.ts';
import { ExpressionError } from './errors.ts';
import { Duration, NANOS_PER_SECOND, NANOS_PER_UNIT, Timestamp } from './time.ts';
import { parseDuration, parseOffsetMs, parseTimestamp } from './time.ts';
import { asInteger, asString, exact, mismatch, type Implementation, type Value } from './values.ts';

const MAX_CACHED_ZONES = 100;
const STEPS = { part: 40, parse: 300, parseChar: 40, offsetInZone: 400, loadZone: 30_000 };
const MS_PER_DAY = 86_400_000;

const zones = new LRUCache<string, Intl.DateTimeFormat>({
  max: MAX_CACHED_ZONES,
  memoMethod(timeZone) {
    try {
      return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    } catch {
      throw unknownZone();
    }
  },
});

const unknownZone = () =>
  new ExpressionError('a time zone must be a name such as Europe/Paris, or an offset such as +02:00');

const formatterFor = (zone: string): Intl.DateTimeFormat =>
  oncePerBudget(`zone ${zone}`, () => {
    spend(STEPS.loadZone);
    return zones.memo(zone);
  });

function offsetMsIn(zone: string, epochMs: number): number {
  spend(STEPS.offsetInZone + 4 * zone.length);
  // Only some versions of Node take an offset for a zone, so none is asked to.
  const offset = /^[a-z]/i.test(zone)
    ? formatterFor(zone).format(epochMs).replace(/.*GMT/, '') || '00:00'
    : zone;
  const offsetMs = parseOffsetMs(offset);
  if (offsetMs === undefined) throw unknownZone();
  return offsetMs;
}

/** Each reads a date whose UTC fields show the clock in the zone that was asked for. */
const TIMESTAMP_PARTS: Record<string, (clock: Date) => number> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDate: (clock) => clock.getUTCDate(),
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getDayOfYear: (clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / MS_PER_DAY,
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (clock) => clock.getUTCMilliseconds(),
};

/** CEL gives the whole length in hours, minutes or seconds, but only the milliseconds past the last second. */
const DURATION_PARTS: Record<string, (nanos: bigint) => bigint> = {
  getHours: (nanos) => nanos / NANOS_PER_UNIT.h,
  getMinutes: (nanos) => nanos / NANOS_PER_UNIT.m,
  getSeconds: (nanos) => nanos / NANOS_PER_UNIT.s,
  getMilliseconds: (nanos) => (nanos % NANOS_PER_UNIT.s) / NANOS_PER_UNIT.ms,
};

const partFunctions = Object.entries(TIMESTAMP_PARTS).flatMap(([name, ofClock]) => {
  const ofDuration = DURATION_PARTS[name];
  function part(time: Value, zone?: Value): number {
    spend(STEPS.part);
    if (time instanceof Duration && ofDuration && zone === undefined)
      return exact(Number(ofDuration(time.nanos)));
    if (!(time instanceof Timestamp)) throw mismatch(`${name}()`, 'a timestamp', time);
    const offsetMs = zone === undefined ? 0 : offsetMsIn(asString(zone, `${name}()`), time.epochMs);
    return ofClock(new Date(time.epochMs + offsetMs));
  }
  return [1, 2].map((arity) => [`.${name}/${arity}`, part] as const);
});

function timestamp(value: Value): Timestamp {
  if (value instanceof Timestamp) return value;
  if (typeof value !== 'string')
    return new Timestamp(BigInt(asInteger(value, 'timestamp()')) * NANOS_PER_SECOND);
  spend(STEPS.parse + value.length);
  const parsed = parseTimestamp(value);
  if (parsed) return parsed;
  throw new ExpressionError('timestamp() needs a date and time such as 2030-01-31T09:00:00Z');
}

function duration(value: Value): Duration {
  if (value instanceof Duration) return value;
  const text = asString(value, 'duration()');
  spend(STEPS.parse + STEPS.parseChar * text.length);
  return parseDuration(text);
}

export const timeFunctions: Record<string, Implementation> = {
  'timestamp/1': timestamp,
  'duration/1': duration,
  ...Object.fromEntries(partFunctions),
};
