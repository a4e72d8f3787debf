// What a suggested rule may say about a call, and how it says it in CEL.
import { expressionOf, namingPathsOf, variablesFor, type Action, type Rule } from '@countersign/config';
import { isJsonArray, isJsonObject, type Json, type JsonObject, type PartialReview } from '@countersign/core';

const MAX_TEXT_LENGTH = 100;
const MAX_FEATURES = 40;
const IDENTIFIER =
  /^(?!(?:in|null|true|false|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$)[A-Za-z_]\w*$/;
const NAME_OF_AN_ID =
  /(?:^|[_-])(?:[iI][dD]|uuid|number|no|ref|key)s?$|[a-z](?:I[dD]|Number)s?$|customer|user|account|mail|phone|iban|zip/i;
const LIKE_AN_ID = /@|\d{3}/;

/** `null` if the call lacks it. Undefined if no rule should name it. */
export type Value = number | string | boolean | null | undefined;

export interface Feature {
  /** As a rule writes it. */
  readonly expression: string;
  /** Tests that it is there. Missing if it always is. */
  readonly presence?: string;
  /** A `choice` is one of the values that the schema lists. Of an `opaque` one, a rule can only say that it is missing. */
  readonly kind: 'amount' | 'choice' | 'text' | 'opaque';
  /** The argument that is left free if a rule does not bound this, as people know it. */
  readonly argument?: string;
  valueIn(review: PartialReview): Value;
}

/** Only printable ASCII, so it reads the same in CEL, in YAML and on a terminal, and no normalising can change it. */
export function literalOf(value: string | number | boolean): string {
  if (typeof value !== 'string') return String(value);
  const escaped = value.replace(/[^ -~]|['"\\]/gu, (character) => {
    const digits = (character.codePointAt(0) ?? 0).toString(16);
    return digits.length > 4 ? `\\U${digits.padStart(8, '0')}` : `\\u${digits.padStart(4, '0')}`;
  });
  return `'${escaped}'`;
}

const amountOf = (value: Json | undefined): Value =>
  typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;

const choiceOf = (value: Json): Value =>
  typeof value === 'boolean' ||
  (typeof value === 'string' && value.length <= MAX_TEXT_LENGTH && !/\p{Cs}/u.test(value))
    ? value
    : amountOf(value);

function textOf(value: Json, { agent, context }: PartialReview): Value {
  const isOfTheTask = value === agent.onBehalfOf || Object.values(context).includes(value);
  return typeof value !== 'string' || isOfTheTask || LIKE_AN_ID.test(value) ? undefined : choiceOf(value);
}

function kindOf({ type, enum: choices }: JsonObject, isId: boolean): Feature['kind'] {
  if (choices !== undefined || type === 'boolean') return 'choice';
  if (isId) return 'opaque';
  if (type === 'number' || type === 'integer') return 'amount';
  return type === 'string' ? 'text' : 'opaque';
}

/** Each expression is safe on every call that the schema admits, since a rule that throws denies. */
function argumentFeatures(
  action: Action,
  schema: JsonObject,
  parent: string,
  path: readonly string[],
): Feature[] {
  const { properties, required } = schema;
  return Object.entries(isJsonObject(properties) ? properties : {}).flatMap(([name, written]): Feature[] => {
    const own = isJsonObject(written) ? written : {};
    const [fields, isRequired] = [[...path, name], isJsonArray(required) && required.includes(name)];
    const expression = IDENTIFIER.test(name) ? `${parent}.${name}` : `${parent}[${literalOf(name)}]`;
    if (isRequired && own.type === 'object' && own.properties)
      return argumentFeatures(action, own, expression, fields);
    const presence = isRequired ? undefined : `${literalOf(name)} in ${parent}`;
    const reading = (read: (value: Json, review: PartialReview) => Value) => (review: PartialReview) => {
      const value = fields.reduce<Json | undefined>(
        (object, field) => (isJsonObject(object) && Object.hasOwn(object, field) ? object[field] : undefined),
        review.args,
      );
      return value === undefined ? null : read(value, review);
    };
    const namesTarget = namingPathsOf(action).some((naming) => naming.join() === fields.join());
    const kind = kindOf(own, NAME_OF_AN_ID.test(name) || (namesTarget && own.type !== 'string'));
    const read = { amount: amountOf, choice: choiceOf, text: textOf, opaque: () => undefined }[kind];
    const itself: Feature = { expression, presence, kind, argument: expression, valueIn: reading(read) };
    if (own.type !== 'array') return [itself];
    const valueIn = reading((value) => (isJsonArray(value) ? value.length : undefined));
    return [itself, { expression: `size(${expression})`, presence, kind: 'amount', valueIn }];
  });
}

/** The named values that the asking rules read, such as a refund's total. Those rules have just worked them out. */
function letFeatures(action: Action, rules: readonly Rule[]): Feature[] {
  const names = rules.flatMap(({ when }) => expressionOf(when).references.map(([name = '']) => name));
  return [...new Set(names)]
    .filter((name) => Object.hasOwn(action.let, name) && !NAME_OF_AN_ID.test(name))
    .map((name) => ({
      expression: name,
      kind: 'amount',
      valueIn(review) {
        try {
          return amountOf(expressionOf(name).evaluate(variablesFor(action, review)));
        } catch {
          return undefined;
        }
      },
    }));
}

/** Past `MAX_FEATURES`, an argument is only reported as left free. */
export const featuresOf = (action: Action, rules: readonly Rule[]): Feature[] =>
  [...letFeatures(action, rules), ...argumentFeatures(action, action.args, 'args', [])].map(
    (feature, index) =>
      index < MAX_FEATURES ? feature : { ...feature, kind: 'opaque', valueIn: () => undefined },
  );
