// Gives each part of a request an argument, and says how the request is made from those.
import { CONNECTOR_TYPES } from '@countersign/connectors';
import type { Json, JsonObject } from '@countersign/core';
import type { Body } from './body.ts';
import { objectOf, textOf, Undraftable, type ApiDocument } from './document.ts';
import { identityOf, PLACEHOLDER, schemaOf, type Parameter } from './operations.ts';
import type { Argument } from './schemas.ts';
import { propertiesOf, typesOf } from './shape.ts';

/** What model APIs accept as the name of an argument, less the dot, which reads as a step into it. */
const GOOD_NAME = /^(?!__proto__$)[\w-]{1,64}$/;
const CEL_WORD =
  /^(as|break|const|continue|else|false|for|function|if|import|in|let|loop|namespace|null|package|return|true|var|void|while|prototype|constructor)$/;
/** OpenAPI says to ignore the first two. The others would let an agent change who calls, or with which method. */
const NOT_FOR_AGENTS =
  /^(accept|content-type|(accept|content)-encoding|cookie|x-(http-)?method(-override)?)$/i;
const JOINED: Readonly<Record<string, string>> = { spaceDelimited: 'space', pipeDelimited: 'pipe' };

export interface Input extends Argument {
  readonly place: 'path' | 'query' | 'header' | 'body';
  /** Its name in the request. A whole body has none. */
  readonly field: string | undefined;
  readonly parameter?: Parameter;
}

type Unnamed = Omit<Input, 'name'>;

/** How an expression reads a field, whose name must hold no quote. */
export const accessTo = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) && !CEL_WORD.test(name) ? `args.${name}` : `args['${name}']`;

const templateOf = ({ name, isRequired }: Input): string => `{{ ${accessTo(name)}${isRequired ? '' : '?'} }}`;

export const canSetHeader = (name: string): boolean =>
  !NOT_FOR_AGENTS.test(name) &&
  CONNECTOR_TYPES.http?.step.safeParse({ headers: { [name]: '' } }).success === true;

const holdsCollection = (types: ReadonlySet<string>) => types.has('array') || types.has('object');

function inputFor(document: ApiDocument, parameter: Parameter): Unnamed[] {
  const { name: field, in: place, required } = parameter;
  if (place === 'cookie' && required === true)
    throw new Undraftable(`It needs the cookie ${JSON.stringify(field)}.`);
  if (place !== 'path' && place !== 'query' && !(place === 'header' && canSetHeader(field))) return [];
  const schema = schemaOf(parameter);
  const input = {
    place,
    field,
    parameter,
    schema,
    description: textOf(parameter.description),
    isRequired: place === 'path' || required === true,
    isJson: parameter.content !== undefined,
  } as const;
  if (place === 'query' || !holdsCollection(typesOf(document, schema))) return [input];
  // A path's segment or a header is one text, so the agent writes it as one.
  const form = input.isJson ? 'Written as JSON.' : 'Put commas between the values.';
  return [{ ...input, schema: { type: 'string' }, description: `${form} ${input.description ?? ''}` }];
}

function inputsForBody({ kind, fields, schema, description, isRequired }: Body): Unnamed[] {
  const common = { place: 'body', isJson: kind === 'json' } as const;
  if (!fields) return [{ ...common, field: undefined, schema, description, isRequired }];
  return fields.map(([field, own, isNeeded]) => ({ ...common, field, schema: own, isRequired: isNeeded }));
}

/** A field keeps its name if it can. Of two with one name, the later is named after its place, as `body_name`. */
function named(inputs: readonly Unnamed[]): Input[] {
  const taken = new Set<string>();
  const claim = (name: string) => !taken.has(name.toLowerCase()) && Boolean(taken.add(name.toLowerCase()));
  const kept = inputs.map(({ field = 'body' }) =>
    GOOD_NAME.test(field) && claim(field) ? field : undefined,
  );
  function rename({ field = 'body', place }: Unnamed): string {
    const stem = (field.match(/[A-Za-z\d]+/g) ?? [place]).join('_').slice(0, 50);
    if (claim(stem)) return stem;
    let name = `${place}_${stem}`;
    for (let number = 2; !claim(name); number++) name = `${place}_${stem}_${number}`;
    return name;
  }
  return inputs.map((input, index) => ({ name: kept[index] ?? rename(input), ...input }));
}

export function inputsOf(
  document: ApiDocument,
  parameters: readonly Parameter[],
  body: Body | undefined,
): Input[] {
  const inputs = [
    ...parameters.flatMap((one) => inputFor(document, one)),
    ...(body ? inputsForBody(body) : []),
  ];
  if (inputs.some(({ field }) => field === '__proto__'))
    throw new Undraftable('It has a field named __proto__.');
  return named(inputs);
}

export const inputOf = (inputs: readonly Input[], parameter: Parameter): Input | undefined =>
  inputs.find((input) => input.parameter && identityOf(input.parameter) === identityOf(parameter));

/** The path with an expression for each placeholder. Nothing else in it can begin an expression or a variable. */
export function pathTemplate(path: string, inputs: readonly Input[]): string {
  if (!path.startsWith('/') || /[{}]/.test(path.replace(PLACEHOLDER, '')))
    throw new Undraftable('Its path does not begin with a slash, or has a brace that is no parameter.');
  return path.replace(PLACEHOLDER, (_, field: string) => {
    const input = inputs.find((one) => one.place === 'path' && one.field === field) as Input;
    const style = input.parameter?.style;
    return (
      (style === 'label' ? '.' : style === 'matrix' ? `;${encodeURIComponent(field)}=` : '') +
      templateOf(input)
    );
  });
}

/** The connector's name for OpenAPI's `style` and `explode`. Undefined where its own way is the same. */
function styleOf(types: ReadonlySet<string>, { style = 'form', explode = style === 'form' }: JsonObject) {
  if (!holdsCollection(types)) return undefined;
  if (style === 'deepObject') return types.has('array') ? 'brackets' : undefined;
  if (explode !== true)
    return (typeof style === 'string' && Object.hasOwn(JOINED, style) && JOINED[style]) || 'comma';
  return types.has('object') ? 'flat' : undefined;
}

/** A member of a step, unless it would be empty. */
function member(
  key: string,
  entries: readonly (readonly [string | undefined, Json | undefined])[],
): JsonObject {
  const given = entries.filter(([, value]) => value !== undefined) as [string, Json][];
  return given.length > 0 ? { [key]: Object.fromEntries(given) } : {};
}

const fieldsAt = (place: Input['place'], inputs: readonly Input[]) =>
  inputs.filter((input) => input.place === place).map((input) => [input.field, templateOf(input)] as const);

export function parameterKeys(
  document: ApiDocument,
  inputs: readonly Input[],
  contentType?: string,
): JsonObject {
  const styles = inputs
    .filter(({ place }) => place === 'query')
    .map(({ field, schema, parameter = {}, isJson }) => {
      return [field, isJson ? 'json' : styleOf(typesOf(document, schema), parameter)] as const;
    });
  return {
    ...member('query', fieldsAt('query', inputs)),
    ...member('query_styles', styles),
    ...member('headers', [...fieldsAt('header', inputs), ['content-type', contentType]]),
  };
}

export function bodyKeys(document: ApiDocument, inputs: readonly Input[], body: Body): JsonObject {
  const fields = fieldsAt('body', inputs);
  const template = body.fields ? (Object.fromEntries(fields) as JsonObject) : (fields[0]?.[1] ?? null);
  if (body.kind !== 'form') return { body: template };
  const styles = [...propertiesOf(document, body.schema)]
    .filter(([field]) => !body.fields || fields.some(([sent]) => sent === field))
    .map(([field, schema]) => {
      const [types, encoding] = [typesOf(document, schema), objectOf(body.encoding[field])];
      // OpenAPI sends an object in a form as JSON, unless the field is given a style.
      const isJson = types.has('object') && (encoding.style ?? encoding.explode) === undefined;
      return [field, isJson ? 'json' : styleOf(types, encoding)] as const;
    });
  return { form: template, ...member('form_styles', styles) };
}
