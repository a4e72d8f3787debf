import { spend, STEPS } from './budget.ts';
import { bytesAsText } from './bytes.ts';
import { ExpressionError, quote } from './errors.ts';
import { fixed } from './numbers.ts';
import { joinTexts, sortedKeysOf } from './strings.ts';
import { asInteger, asList, isList, isMap, mismatch, toText, type Value } from './values.ts';

const DEFAULT_DIGITS = 6;
/** Every second character may begin a clause. */
const STEPS_PER_FORMAT_CHAR = 10;

/** What CEL's `%s` writes. Unlike JSON it has no quotes: `[a, b]` and `{k: v}`. */
function plainText(value: Value): string {
  spend(STEPS.builtItem);
  if (value === null) return 'null';
  if (value instanceof Uint8Array) return bytesAsText(value, '%s');
  if (isList(value)) return `[${joinTexts(value.map(plainText), ', ')}]`;
  if (!isMap(value)) return toText(value, 'the value for %s');
  const entries = sortedKeysOf(value).map((key) => `${key}: ${plainText(value[key] as Value)}`);
  return `{${joinTexts(entries, ', ')}}`;
}

function formatText(text: string, values: readonly Value[]): string {
  spend(STEPS_PER_FORMAT_CHAR * text.length);
  let used = 0;
  const result = text.replace(/%(?:\.(\d+)f|[^]?)/g, (clause, digits: string | undefined) => {
    if (clause === '%%') return '%';
    if (digits === undefined && !['%s', '%d', '%f'].includes(clause)) {
      throw new ExpressionError(`format() knows %s, %d, %f, %.Nf and %%, but not ${quote(clause)}`);
    }
    const value = values[used++];
    if (value === undefined) throw new ExpressionError('format() has more clauses than values');
    // As in a template, a missing value must not be sent as the word "null".
    if (clause === '%s') return value === null ? toText(value, 'the value for %s') : plainText(value);
    if (clause === '%d') return String(asInteger(value, '%d'));
    return fixed(value, Number(digits ?? DEFAULT_DIGITS), '%f');
  });
  if (used < values.length) throw new ExpressionError('format() has more values than clauses');
  return result;
}

export function format(subject: Value, detail: Value): string {
  if (typeof subject === 'number') return fixed(subject, detail, 'format()');
  if (typeof subject === 'string') return formatText(subject, asList(detail, 'format() of a string'));
  throw mismatch('format()', 'a number or a string', subject);
}
