import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compileArguments, SchemaError } from '../index.ts';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const string = { type: 'string' };
const integer = { type: 'integer' };
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const one = (rule) => object({ a: rule });
const check = (schema, args) => compileArguments(schema).check(args);

const accepts = (schema, args) => expect(check(schema, args)).toEqual({ ok: true, value: { args } });
const refuses = (schema, args, words) => expect(check(schema, args).reason).toContain(words);

test.each([
  [one({ type: 'string', maxLenght: 3 }), 'did you mean "maxLength"', ['properties', 'a', 'maxLenght']],
  [
    { $defs: { d: { anyOf: [{ tpye: 'string' }] } } },
    'did you mean "type"',
    ['$defs', 'd', 'anyOf', 0, 'tpye'],
  ],
  [one({ type: 'text' }), 'must be one of', ['properties', 'a', 'type']],
  [one('string'), 'must be of type object or boolean', ['properties', 'a']],
  [one({ allOf: [{ minimum: '1' }] }), 'type number', ['properties', 'a', 'allOf', 0, 'minimum']],
  [one({ required: true }), 'type array', ['properties', 'a', 'required']],
  [one({ enum: [] }), 'at least one', ['properties', 'a', 'enum']],
  [one({ format: 'emial' }), 'did you mean "email"', ['properties', 'a', 'format']],
  [one({ type: 'integer', default: '1' }), 'the default must be of type', ['properties', 'a', 'default']],
  [object({ order_id: string }, { required: ['orderid'] }), 'did you mean "order_id"', ['required', 0]],
  [{ type: 'array' }, 'must be "object"', ['type']],
  [{ $ref: '#/$defs/s', $defs: { s: string } }, 'must be "object"', ['$defs', 's', 'type']],
  [[], 'must be an object', []],
  [{ $schema: 'http://json-schema.org/draft-04/schema#' }, 'unsupported dialect', ['$schema']],
  [{ $schema: DRAFT_7, unevaluatedProperties: false }, 'this schema is draft-07', ['unevaluatedProperties']],
  [{ $async: true }, 'unknown keyword', ['$async']],
  [{ $dynamicRef: '#a' }, 'not supported', ['$dynamicRef']],
  [one({ $id: 'other.json' }), 'only the root', ['properties', 'a', '$id']],
  [one({ $ref: 'https://schemas.invalid/a.json' }), 'is remote', ['properties', 'a', '$ref']],
  [one({ $ref: '#/$defs/gone' }), 'points to no subschema', ['properties', 'a', '$ref']],
  [{ allOf: [{ $ref: '#' }] }, 'back to itself', ['allOf', 0, '$ref']],
  [one({ pattern: '^(?!x)' }), 'lookahead', ['properties', 'a', 'pattern']],
  [one({ pattern: '(a)\\1' }), 'backreferences', ['properties', 'a', 'pattern']],
  [one({ pattern: '(?<n>a)\\k<n>' }), 'backreferences', ['properties', 'a', 'pattern']],
  [one({ pattern: 'a{1,2000}' }), 'at most 1000', ['properties', 'a', 'pattern']],
  [{ patternProperties: { '(': string } }, 'missing closing )', ['patternProperties', '(']],
  [JSON.parse('{"properties": {"__proto__": {}}}'), 'cannot be named', ['properties', '__proto__']],
])('the schema %j is refused with "%s"', (schema, words, path) => {
  const compile = () => compileArguments(schema);
  expect(compile).toThrow(SchemaError);
  expect(compile).toThrow(expect.objectContaining({ path, message: expect.stringContaining(words) }));
});

test('annotations, and data that looks like keywords, are not mistakes', () => {
  const rule = {
    'x-unit': { odd: 1 },
    title: 't',
    examples: [{ odd: 1 }],
    format: 'uint32',
    const: { $ref: 'x' },
  };
  accepts(object({ pattern: rule }), { pattern: { $ref: 'x' } });
});

test.each([
  [undefined, { prefixItems: [one(string)] }],
  ['https://json-schema.org/draft/2020-12/schema', { prefixItems: [one(string)] }],
  ['https://json-schema.org/draft/2019-09/schema', { items: [one(string)] }],
  [DRAFT_7, { items: [one(string)] }],
  ['http://json-schema.org/draft-06/schema#', { items: [one(string)] }],
])('the dialect %s has its own tuples', ($schema, tuple) => {
  const schema = { ...($schema && { $schema }), $id: 'urn:tool:same', ...one(tuple) };
  accepts(schema, { a: [{ a: 'x' }, { free: 1 }] });
  refuses(schema, { a: [{ a: 1 }] }, '"a[0].a" must be of type string');
  refuses(schema, { a: [{ b: 1 }] }, '"a[0].b" is not allowed');
});

test.each([
  [one(string), [], 'The arguments must be an object.'],
  [one(integer), { a: '5' }, 'Argument "a" must be of type integer.'],
  [object({ a: string }, { required: ['a'] }), {}, 'Argument "a" is required.'],
  [object({ constructor: {} }, { required: ['constructor'] }), {}, 'Argument "constructor" is required.'],
  [one({ enum: ['x', 2] }), { a: 'y' }, 'Argument "a" must be one of "x", 2.'],
  [one({ const: { b: 1 } }), { a: { valueOf: 1 } }, 'Argument "a" must be {"b":1}.'],
  [one({ items: one({ maximum: 5 }) }), { a: [{ a: 6 }] }, 'Argument "a[0].a" must be <= 5.'],
  [one({ maxLength: 1 }), { a: 'xx' }, 'Argument "a" must not have more than 1 characters.'],
  [one({ multipleOf: 0.01 }), { a: 19.995 }, 'Argument "a" must be a multiple of 0.01.'],
  [one({ format: 'date' }), { a: '2030-02-30' }, 'Argument "a" must match format "date".'],
  [one({ format: 'byte' }), { a: '!!!\naGk=' }, 'Argument "a" must match format "byte".'],
  [
    one({ uniqueItems: true }),
    {
      a: [
        { b: 1, c: 2 },
        { c: 2, b: 1 },
      ],
    },
    'Argument "a" must not repeat an item.',
  ],
  [
    one({ anyOf: [string, { const: 0 }] }),
    { a: 1 },
    'Argument "a" must be of type string, or argument "a" must be 0.',
  ],
  [one({ oneOf: [integer, {}] }), { a: 1 }, 'Argument "a" must match only one of the alternatives in oneOf.'],
  [
    one({ propertyNames: { enum: ['b'] } }),
    { a: { c: 1 } },
    'The name "c" in argument "a" must be one of "b".',
  ],
  [one(string), { a: '\ud800' }, 'Argument "a" must be well-formed Unicode.'],
  [one({}), { a: Infinity }, 'Argument "a" must be finite.'],
  [{}, { a: 1 }, 'Argument "a" is not allowed.'],
  [
    object({ note: string }),
    { not: 1 },
    'Argument "not" is not allowed (did you mean "note"?); the declared names are "note".',
  ],
])('%j answers %j with: %s', (schema, args, fault) => {
  expect(check(schema, args)).toEqual({ ok: false, reason: fault });
});

test('valid values pass as they are', () => {
  const schema = object({
    price: { multipleOf: 0.01 },
    first: { pattern: '^\\u00e9\\p{L}+$' },
    second: { pattern: '^\\d+$' },
    email: { format: 'email' },
    link: { format: 'url' },
    time: { format: 'date-time' },
  });
  const texts = { first: 'été', second: '12', email: 'a@b.example', link: 'https://b.example/?a' };
  accepts(schema, { price: 19.99, time: '2030-01-31T09:00:00Z', ...texts });
});

describe('undeclared arguments', () => {
  test('are refused in nested objects that declare properties, and only there', () => {
    refuses(one(one(string)), { a: { b: 1 } }, '"a.b" is not allowed');
    refuses(one({ additionalProperties: one(string) }), { a: { key: { b: 1 } } }, '"a.key.b" is not allowed');
    accepts(one({ type: 'object' }), { a: { b: { c: 1 } } });
  });

  test.each(['__proto__', 'constructor', 'toString'])('include one named %s', (name) => {
    const args = JSON.parse(`{"${name}": {"a": 1}}`);
    refuses(one(string), args, `"${name}" is not allowed`);
    expect(JSON.stringify(check({ additionalProperties: true }, args).value.args)).toBe(JSON.stringify(args));
  });

  test.each([
    { additionalProperties: true },
    { unevaluatedProperties: integer },
    { patternProperties: { '^b': {} } },
  ])('are let in by %j', (rest) => {
    accepts(object({ a: string }, rest), { b: 1 });
    expect(compileArguments(object({ a: string }, rest)).names).toBeUndefined();
  });

  test('include those that match no pattern', () => {
    refuses({ patternProperties: { '^b': {} } }, { c: 1 }, '"c" is not allowed');
  });

  test('exclude whatever any part of an allOf or a $ref declares, at any depth', () => {
    const schema = {
      allOf: [{ $ref: '#/$defs/a%20b' }, object({ inner: object({ y: integer }), b: integer })],
      required: ['b'],
      $defs: { 'a b': object({ inner: object({ x: integer }) }) },
    };
    accepts(schema, { b: 1, inner: { x: 1, y: 2 } });
    refuses(schema, { b: 1, inner: { z: 1 } }, '"inner.z" is not allowed');
    expect(compileArguments(schema).names.toSorted()).toEqual(['b', 'inner']);
  });

  test.each(['anyOf', 'oneOf'])('include those of an alternative in %s that does not match', (keyword) => {
    const card = object({ kind: { const: 'card' }, last4: string });
    const bank = object({ kind: { const: 'bank' }, iban: string });
    const schema = object({ 'a/b': { [keyword]: [card, bank, false] } });
    accepts(schema, { 'a/b': { kind: 'bank', iban: 'x' } });
    refuses(schema, { 'a/b': { kind: 'card', iban: 5 } }, '"a/b.iban" is not allowed');
  });

  test('are let in by an alternative that is free-form', () => {
    accepts(one({ anyOf: [one(string), { type: 'object' }] }), { a: { b: 1 } });
  });

  test('do not change what if and not mean', () => {
    const rules = {
      if: object({ kind: { const: 'big' } }),
      then: object({ n: { maximum: 5 }, why: string }),
    };
    const schema = object({ kind: string, n: integer }, { ...rules, not: object({ n: { const: 0 } }) });
    accepts(schema, { kind: 'big', n: 5, why: 'x' });
    accepts(schema, { kind: 'small', n: 9 });
    refuses(schema, { kind: 'big', n: 9 }, '"n" must be <= 5');
    refuses(schema, { kind: 'small', n: 0 }, 'must not match');
    refuses(schema, { kind: 'small', n: 1, why: 'x' }, '"why" is not allowed');
    accepts(one(rules), { a: { kind: 'big', free: 1 } });
    refuses({ if: true, then: one(one(string)) }, { a: { b: 1 } }, '"a.b" is not allowed');
  });

  test('are refused all the way down a recursive schema', () => {
    const node = object({ next: { anyOf: [{ $ref: '#node' }, { type: 'null' }] } }, { $anchor: 'node' });
    const schema = object({ a: { $ref: '#node' } }, { $defs: { node } });
    accepts(schema, { a: { next: { next: null } } });
    refuses(schema, { a: { next: { b: 1 } } }, '"a.next.b" is not allowed');
    refuses(one({ $ref: '#' }), { a: { a: { b: 1 } } }, '"a.a.b" is not allowed');
  });
});

describe('defaults', () => {
  test('fill a copy, which shares nothing with the input or with other results', () => {
    const compiled = compileArguments(
      object({ tags: { default: [] }, rows: { items: one({ default: 1 }) } }),
    );
    const input = { rows: [{}, { a: null }] };
    const { args } = compiled.check(input).value;
    expect(args).toEqual({ tags: [], rows: [{ a: 1 }, { a: null }] });
    expect(input).toEqual({ rows: [{}, { a: null }] });
    args.tags.push('changed');
    expect(compiled.check({})).toEqual({ ok: true, value: { args: { tags: [] } } });
  });

  test('come through references and the one alternative that matches', () => {
    const $defs = { n: { default: 3 }, options: object({ n: { $ref: '#/$defs/n' } }) };
    const schema = object({ a: { anyOf: [{ $ref: '#/$defs/options' }, { type: 'null' }] } }, { $defs });
    expect(check(schema, { a: {} })).toEqual({ ok: true, value: { args: { a: { n: 3 } } } });
    accepts({ anyOf: [object({ a: { default: 1 } }), object({ b: { default: 2 } })] }, {});
  });

  test('are seen by conditions', () => {
    const rules = { if: one({ const: 'x' }), then: object({ b: { default: 1 } }) };
    const schema = object({ a: { default: 'y' } }, rules);
    expect(check(schema, {})).toEqual({ ok: true, value: { args: { a: 'y' } } });
    expect(check(schema, { a: 'x' })).toEqual({ ok: true, value: { args: { a: 'x', b: 1 } } });
  });

  test('of null mean none where null is not allowed', () => {
    accepts(one({ type: 'string', default: null }), {});
    expect(check(one({ type: ['string', 'null'], default: null }), {})).toEqual({
      ok: true,
      value: { args: { a: null } },
    });
  });

  test('that never end are a fault', () => {
    refuses(one({ $ref: '#', default: {} }), {}, 'defaults nest more than');
  });
});

test('the schema for a model says where undeclared names are refused, and the original is untouched', () => {
  const schema = { properties: { rows: { items: one(string) }, free: { type: 'object' } } };
  const before = structuredClone(schema);
  const closed = { additionalProperties: false };
  expect(compileArguments(schema).schema).toEqual(
    object({ rows: { items: object({ a: string }, closed) }, free: { type: 'object' } }, closed),
  );
  expect(schema).toEqual(before);
  const composed = object({ a: string }, { allOf: [object({ b: string })] });
  expect(compileArguments(composed).exactSchema).toEqual(composed);
});

describe('large arguments', () => {
  const MEGABYTE = 2 ** 20;

  test('get a short fault that does not echo them', () => {
    const values = Array.from({ length: 5000 }, (_, index) => `value-${index}`);
    const { reason: fault } = check(one({ enum: values }), { a: 'private'.repeat(1000) });
    expect(fault).toMatch(/^Argument "a" must be one of "value-0", .{1,500} and \d+ more\.$/);
    expect(check(one(string), { ['k'.repeat(MEGABYTE)]: 1 }).reason.length).toBeLessThan(200);
  });

  test('cannot make a pattern backtrack', () => {
    refuses(one({ pattern: '^(a+)+$' }), { a: `${'a'.repeat(MEGABYTE)}!` }, 'must match pattern');
  });

  test.each([
    'email',
    'uri',
    'uri-reference',
    'url',
    'uri-template',
    'hostname',
    'date-time',
    'duration',
    'byte',
  ])('cannot make the format %s backtrack', (format) => {
    const compiled = compileArguments(one({ format }));
    for (const start of ['', 'a@', 'http://', 'a:/']) {
      for (const unit of ['a', 'a.', 'a-', ':', '/', '@', '%41', '?']) {
        const a = `${start}${unit.repeat(MEGABYTE / 4 / unit.length)} `;
        expect(compiled.check({ a }).reason).toContain('must match format');
      }
    }
  });

  test('may be a long data address', () => {
    accepts(one({ format: 'uri' }), { a: `data:text/plain;base64,${'QUJD'.repeat(MEGABYTE / 4)}` });
  });

  test('are checked for repeats without comparing every pair', () => {
    const a = Array.from({ length: 50_000 }, (_, id) => ({ id }));
    expect(check(one({ uniqueItems: true }), { a }).value.args.a).toHaveLength(a.length);
  });

  test('are refused when nested too deeply', () => {
    refuses(one({}), { a: JSON.parse('['.repeat(50_000) + ']'.repeat(50_000)) }, 'more than 64 levels');
  });
});

const data = new URL('../../../../../shared/data/', import.meta.url);

describe.skipIf(!existsSync(data))('real tools (skipped without ../shared/data)', () => {
  const read = (path) => JSON.parse(readFileSync(new URL(path, data), 'utf8'));

  test('every schema compiles, as does the schema that is shown for it', () => {
    const files = readdirSync(new URL('mcp-tools', data)).filter((name) => name.endsWith('.json'));
    const schemas = [
      ...files.flatMap((name) => read(`mcp-tools/${name}`).tools.map((tool) => tool.inputSchema)),
      ...read('tau-retail/tools.json').map((tool) => tool.function.parameters),
    ];
    expect(schemas.length).toBeGreaterThan(100);
    for (const schema of schemas) {
      const compiled = compileArguments(schema);
      expect(compiled.names).toEqual(Object.keys(schema.properties ?? {}));
      expect(compileArguments(compiled.schema).schema).toEqual(compiled.schema);
    }
  });
});
