import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { compileArguments } from './compile.ts';

const text = { type: 'string' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const verdicts = (schema, ...calls) => calls.map((args) => compileArguments(schema).check(args).ok);

describe('nullable without a type', () => {
  const $defs = { Address: object({ city: text }) };

  test.each([
    { allOf: [{ $ref: '#/$defs/Address' }] },
    { $ref: '#/$defs/Address' },
    { oneOf: [{ $ref: '#/$defs/Address' }, text] },
  ])('adds null to %j, and nothing else', (rule) => {
    const schema = object({ a: { nullable: true, ...rule } }, { $defs });
    const calls = [null, { city: 'Oslo' }, { city: 1 }, { town: 'Oslo' }, 1].map((a) => ({ a }));
    expect(verdicts(schema, ...calls)).toEqual([true, true, false, false, false]);
    expect(JSON.stringify(compileArguments(schema).schema)).not.toContain('nullable');
  });

  test('changes nothing when it is false, alone or at the root', () => {
    const schema = object({ a: { nullable: false, enum: ['x'] }, b: { nullable: true } });
    expect(verdicts(schema, { a: null }, { a: 'x', b: null }, { b: 1 })).toEqual([false, true, true]);
    expect(verdicts({ nullable: true, allOf: [object({ a: text })] }, { a: 'x' }, null)).toEqual([
      true,
      false,
    ]);
  });
});

test('a nested object that lists no properties is free-form, unless it says otherwise', () => {
  const schema = object({
    free: object({}),
    rows: { items: object({}) },
    empty: object({}, { additionalProperties: false }),
    joined: object({}, { allOf: [object({ a: text })] }),
  });
  const any = { stage: { deep: 1 } };
  expect(verdicts(schema, { free: any }, { rows: [any] }, { empty: any }, { joined: any })).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(compileArguments(schema).schema.properties.free).toEqual(object({}));
  expect(verdicts(object({}), {}, any)).toEqual([true, false]);
});

describe('a model is shown a plain object at the root', () => {
  test('with the alternatives in words, while calls are held to them', () => {
    const schema = object(
      { id: text, title: text },
      { oneOf: [{ required: ['id'] }, { required: ['title'] }] },
    );
    expect(compileArguments(schema).schema).toEqual(
      object(
        { id: text, title: text },
        { description: 'The arguments must fit exactly one of: (id); (title).', additionalProperties: false },
      ),
    );
    expect(verdicts(schema, { id: '1' }, {}, { id: '1', title: 'a' })).toEqual([true, false, false]);
  });

  test('with the properties of every branch, whose references still lead somewhere', () => {
    const card = object({ kind: { const: 'card' }, number: text }, { required: ['kind', 'number'] });
    const bank = object(
      { kind: { const: 'bank' }, iban: { $ref: '#/anyOf/0/properties/number' } },
      { required: ['kind'], additionalProperties: false },
    );
    const { schema } = compileArguments({ anyOf: [card, bank], not: { required: ['number', 'iban'] } });
    expect(Object.keys(schema).filter((keyword) => /Of$|^not$/.test(keyword))).toEqual([]);
    expect(schema.required).toEqual(['kind']);
    expect(schema.description).toContain('(kind = "card", number); (kind = "bank", optionally iban).');
    const fits = new Ajv2020({ strict: false }).compile(schema);
    const calls = [
      { kind: 'card', number: '1' },
      { kind: 'bank', iban: 'x' },
      { kind: 'bank', iban: 1 },
    ];
    expect(calls.map((args) => fits(args))).toEqual([true, true, false]);
  });

  test.each([{ $ref: '#/$defs/A' }, { allOf: [{ $ref: '#/$defs/A' }] }])('in place of %j', (rule) => {
    const $defs = { A: object({ a: text }, { required: ['a'] }) };
    expect(compileArguments({ $defs, ...rule }).schema).toEqual({
      $defs,
      ...$defs.A,
      additionalProperties: false,
    });
  });
});
