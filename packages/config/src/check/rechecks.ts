import { valueAt, type Expression } from '@countersign/expressions';
import type { Action } from '../configuration.ts';
import { movingFieldsOf } from '../rechecks.ts';
import { expressionOf, withLetsBehind } from '../variables.ts';

const startsWith = (path: readonly string[], start: readonly string[]) =>
  start.every((field, index) => path[index] === field);

/** What an expression stands for, if it is a mere reference. A `let` that is one too is followed. */
function plainReferenceOf(action: Action, { isReference, references }: Expression): readonly string[] {
  const [variable = '', ...fields] = (isReference && references[0]) || [];
  const source = valueAt(action.let, [variable]);
  if (typeof source !== 'string') return [variable, ...fields];
  const [inner = '', ...innerFields] = plainReferenceOf(action, expressionOf(source));
  return inner === '' ? [''] : [inner, ...innerFields, ...fields];
}

/**
 * A field in `recheck` that an expression reads: by its path, as part of a value that it gives whole, or by its name
 * after a list or a `let`. A use that this misses in a request still fails the digest once the field moves.
 */
export function movingFieldReadBy(action: Action, expression: Expression): string | undefined {
  const fields = movingFieldsOf(action);
  if (fields.length === 0) return undefined;
  const expressions = withLetsBehind(action, [expression]);
  const references = expressions.flatMap((one) => one.references);
  const names = [
    ...expressions.flatMap(({ otherKeys }) => otherKeys),
    ...references.flatMap(([variable = '', ...inner]) => (Object.hasOwn(action.let, variable) ? inner : [])),
  ];
  const whole = plainReferenceOf(action, expression);
  return fields.find((field) => {
    const path = ['observed', ...field.split('.')];
    const isNamed = names.includes(path.at(-1) ?? '');
    return (
      startsWith(path, whole) ||
      references.some((reference) => startsWith(reference, path) || (isNamed && startsWith(path, reference)))
    );
  });
}
