import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterEach, expect, test, vi } from 'vitest';
import { compileArguments } from './compile.ts';

afterEach(() => vi.restoreAllMocks());

const withProperties = (properties) => ({ type: 'object', properties });
const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n}`, true]));

test('a simple schema is compiled at its first call, and only the parts with a default before', () => {
  const compile = vi.spyOn(Ajv2020.prototype, 'compile');
  const page = { type: 'integer', default: 1 };
  const { check } = compileArguments(withProperties({ id: { type: 'string' }, page }));
  expect(compile.mock.calls).toEqual([[page]]);
  expect(check({ id: 'a' })).toEqual({ ok: true, value: { args: { id: 'a', page: 1 } } });
  expect(check({ id: 1 }).ok).toBe(false);
  expect(compile).toHaveBeenCalledTimes(2);
});

test('the largest schema that waits does compile', () => {
  expect(compileArguments(withProperties(many(497))).check({ p1: 1 }).ok).toBe(true);
});

test.each([
  ['one anchor on two schemas', { a: { $anchor: 'x', type: 'string' }, b: { $anchor: 'x', type: 'number' } }],
  ['an anchor in an extension', { a: { 'x-note': { $anchor: '1 2' } } }],
  ['a `nullable` that is no boolean', { a: { type: 'string', nullable: 'yes' } }],
])('%s is still refused at load', (_, properties) => {
  expect(() => compileArguments(withProperties(properties))).toThrow();
});
