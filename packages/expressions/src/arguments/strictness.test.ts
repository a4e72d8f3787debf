import { describe, expect, test } from 'vitest';
import { compileArguments, compileExpression } from '../index.ts';

const string = { type: 'string' };
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const check = (rule, a) => compileArguments(object({ a: rule })).check({ a });
const passing = (rule, values) => values.filter((value) => !check(rule, value).reason);

describe('what no other keyword looked at', () => {
  test('includes the items that `contains` does not match', () => {
    const rule = { prefixItems: [{ const: 0 }], contains: string, unevaluatedItems: { type: 'boolean' } };
    expect(
      passing(rule, [
        [0, 'a', true],
        [0, 'a', 1],
        [0, 1, 'a'],
      ]),
    ).toEqual([[0, 'a', true]]);
    expect(check(rule, [0, 'a', 1]).reason).toBe('Argument "a[2]" must match unevaluatedItems.');
  });

  test('includes what only a failed alternative or condition looked at', () => {
    const items = { anyOf: [{ items: string }, true], unevaluatedItems: false };
    expect(passing(items, [['a'], ['a', 1]])).toEqual([['a']]);
    const names = {
      if: { properties: { x: { const: 1 } } },
      else: { required: ['x'] },
      unevaluatedProperties: false,
    };
    expect(passing(names, [{ x: 1 }, { x: 2 }])).toEqual([{ x: 1 }]);
  });

  test('is found in a deep recursive schema without doubling at each level', () => {
    const node = { anyOf: [object({ next: { $ref: '#/properties/a' } })], unevaluatedProperties: false };
    const nested = (end) => Array.from({ length: 50 }).reduce((next) => ({ next }), end);
    expect(passing(node, [nested({}), nested({ stray: 1 })])).toEqual([nested({})]);
  });
});

test.each(['^.$', '^\\s$', '^\\S$', '^[\\s]$', '^[^\\s]$', '^[a\\S]$', '^[^\\S\\n]$', '^[.]$', '^\\.$'])(
  'the pattern %s means what it does in JavaScript',
  (pattern) => {
    const ranges = [
      [0, 0x100],
      [0x1670, 0x1690],
      [0x1ff0, 0x2070],
      [0x2ff0, 0x3010],
      [0xfef0, 0xff10],
      [0x1f600, 0x1f601],
    ];
    const texts = ranges.flatMap(([from, to]) =>
      Array.from({ length: to - from }, (_, at) => String.fromCodePoint(from + at)),
    );
    const schema = compileArguments(object({ a: { pattern } }));
    expect(texts.filter((a) => !schema.check({ a }).reason)).toEqual(
      texts.filter((a) => new RegExp(pattern, 'u').test(a)),
    );
  },
);

const UUID = '0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d';

test.each([
  ['uuid', [UUID], [`urn:uuid:${UUID}`, `{${UUID}}`, UUID.replaceAll('-', ''), `${UUID}\n`]],
  ['idn-email', ['zoë@café.example'], ['zoë', 'a b@café.example', 'zoë@\u212a.example']],
  ['iri', ['https://café.example/é'], ['é://a', 'https://a/\u202e']],
  ['uuid4', [UUID], ['four']],
  [
    'hostname',
    ['Shop.example', 'xn--caf-dma.example'],
    ['shop.example.', '\u212a.example', 'xn--a', 'xn--ls8h', 'a_b', ''],
  ],
  ['time', ['09:00:00.5+02:00'], ['09:00:00+02', '24:00:00Z', '09:00:00']],
  [
    'uri',
    ['https://u:p@[::1]:8/a%20b?c=/d#e', 'mailto:a@b.example'],
    ['http://a:port/', 'http://a@b@c/', 'a:%zz', '/a', 'a:#b#c'],
  ],
  ['uri-reference', ['', '../a?b', '//a/b:c'], ['"a"', '1a:b', 'a[0]']],
])('the format %s takes only what it should', (format, valid, invalid) => {
  expect(passing({ format }, [...valid, ...invalid])).toEqual(valid);
});

test('a date-time is exactly what timestamp() reads', () => {
  const texts = [
    '2031-01-01t00:00:00.123456789z',
    '2031-01-01T00:00:00-23:59',
    '2031-01-01 00:00:00Z',
    '2031-01-01T00:00:00+0100',
    '2016-12-31T23:59:60Z',
    '0000-01-01T00:00:00Z',
  ];
  expect(passing({ format: 'date-time' }, texts)).toEqual(texts.slice(0, 2));
  for (const at of texts.slice(0, 2))
    expect(compileExpression('timestamp(at).getFullYear()').evaluate({ at })).toBe(2031);
});

describe('a UUID', () => {
  const [uuid, capitals] = [{ format: 'uuid' }, UUID.toUpperCase()];

  test('is put in small letters wherever the schema says that it is one, and nowhere else', () => {
    const rule = object({ ids: { items: { anyOf: [uuid, { type: 'null' }] } }, note: string });
    expect(check(rule, { ids: [capitals, null], note: capitals }).value.args.a).toEqual({
      ids: [UUID, null],
      note: capitals,
    });
  });

  test('cannot repeat in another case', () => {
    expect(check({ items: uuid, uniqueItems: true }, [UUID, capitals]).reason).toContain('must not repeat');
  });

  test('keeps its capitals where the schema insists on them', () => {
    expect(check({ ...uuid, pattern: '^[0-9A-F-]+$' }, capitals)).toEqual({
      ok: true,
      value: { args: { a: capitals } },
    });
  });
});

describe('a name that differs only in case', () => {
  const open = { additionalProperties: true };

  test.each(['Kind', '\u212aind', 'kİnd', 'kınd'])('from a declared one is refused: %s', (name) => {
    const { reason: fault } = check({ items: object({ kind: string }, open) }, [{ [name]: 1 }]);
    expect(fault).toContain(`"a[0].${name}" is not allowed, because a target may take it for "kind"`);
  });

  test('from one that the schema forbids, or from a sibling, is refused', () => {
    expect(passing({ not: { required: ['force'] } }, [{ Force: 1 }, { other: 1 }])).toEqual([{ other: 1 }]);
    expect(passing(object({ id: string }, open), [{ x: 1, X: 2 }, { X: 2 }])).toEqual([{ X: 2 }]);
  });

  test('stands where both are declared, or the map is free-form', () => {
    const both = { n: 'a', N: 'b' };
    expect(passing(object({ n: string, N: string }), [both])).toEqual([both]);
    expect(passing({ additionalProperties: string }, [both])).toEqual([both]);
  });
});

test('a default that calls for another is filled in at once, so that a second check adds nothing', () => {
  const schema = compileArguments(
    object(
      {},
      {
        allOf: [
          { if: true, then: object({ express: { default: true } }) },
          { if: { required: ['express'] }, then: object({ fee: { default: 900 } }) },
        ],
      },
    ),
  );
  const { args } = schema.check({}).value;
  expect(args).toEqual({ express: true, fee: 900 });
  expect(schema.check(args)).toEqual({ ok: true, value: { args } });
});
