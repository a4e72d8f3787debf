// Messages for a model that has to correct its call. They quote the schema and names, never values.
import { isJsonObject, type Json } from '@countersign/core';
import type { DefinedError, ErrorObject } from 'ajv';
import { quote, shorten } from '../errors.ts';
import { suggest } from '../suggest.ts';
import { stepsOf, type Path } from './validator.ts';

const MAX_FAULT_CHARS = 600;
const MAX_NAME_CHARS = 120;
const MAX_CHOICES_CHARS = 400;
const MAX_CAUSES = 100;

/** Ends a check early. Its message is a clause, which `sentence` completes. */
export class ArgumentError extends Error {}

export const sentence = (clause: string): string =>
  `${shorten(clause.charAt(0).toUpperCase() + clause.slice(1), MAX_FAULT_CHARS)}.`;

export function subjectAt(path: Path): string {
  if (path.length === 0) return 'the arguments';
  const steps = path
    .map(String)
    .map((step) => (/^\d+$/.test(step) ? `[${shorten(step)}]` : `.${shorten(step)}`));
  return `argument ${JSON.stringify(shorten(steps.join('').replace(/^\./, ''), MAX_NAME_CHARS))}`;
}

function choices(values: readonly Json[]): string {
  let text = '';
  for (const [index, value] of values.entries()) {
    if (text.length > MAX_CHOICES_CHARS) return `${text} and ${values.length - index} more`;
    text += `${index > 0 ? ', ' : ''}${shorten(JSON.stringify(value))}`;
  }
  return text;
}

export function undeclared(path: Path, name: string, declared: readonly string[]): string {
  const others = declared.length > 0 ? `; the declared names are ${choices(declared)}` : '';
  return `${subjectAt([...path, name])} is not allowed${suggest(name, declared)}${others}`;
}

export function ruleOf(error: ErrorObject): string {
  const rule = error.schema as Json;
  switch (error.keyword) {
    case 'type':
      return `must be of type ${[rule as string | string[]].flat().join(' or ')}`;
    case 'enum':
      return `must be one of ${choices(rule as Json[])}`;
    case 'const':
      return `must be ${choices([rule])}`;
    case 'multipleOf':
      return `must be a multiple of ${choices([rule])}`;
    case 'uniqueItems':
      return 'must not repeat an item';
    case 'false schema':
      return 'is not allowed';
    case 'not':
      return `must not match ${shorten(JSON.stringify(rule), MAX_CHOICES_CHARS)}`;
    default:
      return (error.message ?? 'is not valid').replace('NOT', 'not');
  }
}

function clauseOf(error: DefinedError): string {
  const path = stepsOf(error.instancePath);
  if (error.keyword === 'required')
    return `${subjectAt([...path, error.params.missingProperty])} is required`;
  if (error.keyword === 'additionalProperties') {
    const properties: unknown = error.parentSchema?.properties;
    const declared = isJsonObject(properties) ? Object.keys(properties) : [];
    return undeclared(path, error.params.additionalProperty, declared);
  }
  if (error.keyword === 'unevaluatedProperties' || error.keyword === 'unevaluatedItems') {
    const { unevaluated, mayFit } = (error as ErrorObject).params as {
      unevaluated: string | number;
      mayFit: boolean;
    };
    return `${subjectAt([...path, unevaluated])} ${mayFit ? `must match ${error.keyword}` : 'is not allowed'}`;
  }
  const name = error.propertyName === undefined ? '' : `the name ${quote(error.propertyName)} in `;
  return `${name}${subjectAt(path)} ${ruleOf(error)}`;
}

/** Ajv stops at the first failure, so several errors are the alternatives of an `anyOf` or a `oneOf`. */
export function describeErrors(errors: readonly ErrorObject[]): string {
  const last = errors.at(-1) as DefinedError;
  if (last.keyword === 'oneOf' && last.params.passingSchemas) {
    return `${subjectAt(stepsOf(last.instancePath))} must match only one of the alternatives in oneOf`;
  }
  const causes = errors.filter(({ keyword }) => !['anyOf', 'oneOf', 'if', 'propertyNames'].includes(keyword));
  const shown = causes.length === 0 || last.keyword === 'contains' ? [last] : (causes as DefinedError[]);
  return [...new Set(shown.slice(0, MAX_CAUSES).map(clauseOf))].join(', or ');
}
