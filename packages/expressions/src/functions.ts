import type { RE2JS } from 're2js';
import { ExpressionError } from './errors.ts';
import { libraryFunction, librarySignatures, type Signature } from './library.ts';
import { cents, fixed, formatText, range, round, sum, toDouble, toInt, toUint } from './numbers.ts';
import { compilePattern } from './patterns.ts';
import { suggest } from './suggest.ts';
import { asList, asString, isList, isMap, mismatch, toText, typeName, type Value } from './values.ts';

type Implementation = (...operands: Value[]) => Value;

const MAX_PATTERN_CHARS = 4096;
const MAX_DURATION_CHARS = 64;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/i;

const standard = (name: string) => libraryFunction({ name, isMethod: false, arity: 1 });
const standardSize = standard('size');
const standardString = standard('string');
const standardTimestamp = standard('timestamp');
const standardDuration = standard('duration');

export function linearPattern(pattern: string): RE2JS {
  if (pattern.length > MAX_PATTERN_CHARS) {
    throw new ExpressionError(`a pattern can have at most ${MAX_PATTERN_CHARS} characters`);
  }
  const compiled = compilePattern(pattern);
  if ('fault' in compiled) throw new ExpressionError(`matches() cannot use the pattern: ${compiled.fault}`);
  return compiled;
}

const matches: Implementation = (text, pattern) =>
  linearPattern(asString(pattern, 'matches()')).test(asString(text, 'matches()'));

function size(value: Value): Value {
  if (isList(value)) return value.length;
  return isMap(value) ? Object.keys(value).length : standardSize(value);
}

function format(subject: Value, detail: Value): string {
  if (typeof subject === 'number') return fixed(subject, detail, 'format()');
  if (typeof subject === 'string') return formatText(subject, asList(detail, 'format() of a string'));
  throw mismatch('format()', 'a number or a string', subject);
}

/** Insists on an offset: without one, services in different time zones would disagree. */
function timestamp(value: Value): Value {
  if (typeof value !== 'string') return standardTimestamp(value);
  const day = RFC_3339.exec(value)?.[1];
  const time = new Date(value);
  // Date rolls 30 February over into March.
  if (day !== undefined && !Number.isNaN(time.getTime()) && new Date(day).toISOString().startsWith(day)) {
    return time;
  }
  throw new ExpressionError('timestamp() needs a date and time such as 2030-01-31T09:00:00Z');
}

/** The library's pattern for durations takes cubic time on a long run of digits. */
function duration(value: Value): Value {
  if (asString(value, 'duration()').length <= MAX_DURATION_CHARS) return standardDuration(value);
  throw new ExpressionError(`duration() takes at most ${MAX_DURATION_CHARS} characters`);
}

const textTest =
  (user: string, test: (text: string, part: string) => boolean): Implementation =>
  (text, part) =>
    test(asString(text, user), asString(part, user));

/** Keyed by name and arity. A leading dot marks a method, whose receiver is its first operand. */
const implementations = new Map<string, Implementation>([
  ...librarySignatures.map((signature) => [keyOf(signature), libraryFunction(signature)] as const),
  ...Object.entries<Implementation>({
    'dyn/1': (value) => value,
    'type/1': typeName,
    'int/1': toInt,
    'uint/1': toUint,
    'double/1': toDouble,
    'string/1': (value) =>
      value instanceof Uint8Array ? standardString(value) : toText(value, 'the value for string()'),
    'timestamp/1': timestamp,
    'duration/1': duration,
    'size/1': size,
    '.size/1': size,
    'matches/2': matches,
    '.matches/2': matches,
    '.contains/2': textTest('contains()', (text, part) => text.includes(part)),
    '.startsWith/2': textTest('startsWith()', (text, part) => text.startsWith(part)),
    '.endsWith/2': textTest('endsWith()', (text, part) => text.endsWith(part)),
    'sum/1': sum,
    '.sum/1': sum,
    'range/1': (to) => range(0, to),
    'range/2': range,
    'round/1': round,
    'round/2': round,
    'cents/1': cents,
    'format/2': format,
    '.format/2': format,
  }),
]);

function keyOf({ name, isMethod, arity }: Signature): string {
  return `${isMethod ? '.' : ''}${name}/${arity}`;
}

export function findFunction(signature: Signature): Implementation {
  const found = implementations.get(keyOf(signature));
  if (found) return found;
  const { name, isMethod, arity } = signature;
  const known = [...implementations.keys()].map((key) => key.slice(0, key.indexOf('/')));
  if (known.includes(isMethod ? `.${name}` : name)) {
    throw new ExpressionError(`${name}() cannot take ${isMethod ? arity - 1 : arity} argument(s)`);
  }
  const names = known.map((key) => key.replace('.', ''));
  const otherForm = ` (write ${isMethod ? `${name}(value)` : `value.${name}(…)`})`;
  const hint = names.includes(name) ? otherForm : suggest(name, names);
  throw new ExpressionError(`unknown ${isMethod ? 'method' : 'function'} "${name}"${hint}`);
}
