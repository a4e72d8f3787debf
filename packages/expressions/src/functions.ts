import type { RE2JS } from 're2js';
import { keysOf, oncePerBudget, spend } from './budget.ts';
import { bytesFunctions, bytesAsText } from './bytes.ts';
import { collectionFunctions } from './collections.ts';
import { ExpressionError } from './errors.ts';
import { format } from './format.ts';
import { cents, range, round, sum, toDouble, toInt, toUint } from './numbers.ts';
import { compilePattern, matchesWithinBudget, stepsToCompile } from './patterns.ts';
import { shell } from './shell.ts';
import { countCodePoints, stringFunctions } from './strings.ts';
import { suggest } from './suggest.ts';
import { timeFunctions } from './time-functions.ts';
import { asString, isList, isMap, mismatch, toText, typeName } from './values.ts';
import type { Implementation, Value } from './values.ts';

interface Signature {
  readonly name: string;
  readonly isMethod: boolean;
  /** Counts a method's receiver. */
  readonly arity: number;
}

const MAX_PATTERN_CHARS = 4096;

export function linearPattern(pattern: string): RE2JS {
  if (pattern.length > MAX_PATTERN_CHARS) {
    throw new ExpressionError(`a pattern can have at most ${MAX_PATTERN_CHARS} characters`);
  }
  const compiled = compilePattern(pattern);
  if (!compiled.ok) throw new ExpressionError(`matches() cannot use the pattern: ${compiled.reason}`);
  return compiled.value;
}

/** For a pattern that is written in the configuration, and was compiled when that was loaded. */
export const matchesLiteral: Implementation = (text, pattern) =>
  matchesWithinBudget(linearPattern(asString(pattern, 'matches()')), asString(text, 'matches()'));

/** A pattern that is worked out may come from an agent, so compiling it is charged too. */
function matches(text: Value, source: Value): boolean {
  const pattern = asString(source, 'matches()');
  spend(pattern.length);
  const compiled = oncePerBudget(`pattern ${pattern}`, () => {
    if (pattern.length <= MAX_PATTERN_CHARS) spend(stepsToCompile(pattern));
    return linearPattern(pattern);
  });
  return matchesWithinBudget(compiled, asString(text, 'matches()'));
}

function size(value: Value): number {
  if (typeof value === 'string') return countCodePoints(value);
  if (isList(value) || value instanceof Uint8Array) return value.length;
  if (isMap(value)) return keysOf(value).length;
  throw mismatch('size()', 'a string, a list, a map or bytes', value);
}

function toBool(value: Value): boolean {
  if (typeof value === 'boolean') return value;
  const text = asString(value, 'bool()');
  if (/^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  if (/^(0|f|F|false|False|FALSE)$/.test(text)) return false;
  throw new ExpressionError('bool() cannot read this text');
}

/** Keyed by name and arity. A leading dot marks a method, whose receiver is its first operand. */
const implementations = new Map(
  Object.entries<Implementation>({
    ...stringFunctions,
    ...bytesFunctions,
    ...timeFunctions,
    ...collectionFunctions,
    'bool/1': toBool,
    'dyn/1': (value) => value,
    'type/1': typeName,
    'int/1': toInt,
    'uint/1': toUint,
    'double/1': toDouble,
    'string/1': (value) =>
      value instanceof Uint8Array ? bytesAsText(value, 'string()') : toText(value, 'the value for string()'),
    'size/1': size,
    '.size/1': size,
    'matches/2': matches,
    '.matches/2': matches,
    'sum/1': sum,
    '.sum/1': sum,
    'range/1': (to) => range(0, to),
    'range/2': range,
    'round/1': round,
    'round/2': round,
    'cents/1': cents,
    'format/2': format,
    '.format/2': format,
    'shell/1': shell,
  }),
);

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
