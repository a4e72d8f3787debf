import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileTemplate, createRenderer, ExpressionError } from './index.ts';

const render = createRenderer({ n: 5, yes: true, none: null, list: [1, 'a'], sly: '{{ n }}' });

test.each([
  ['', ''],
  ['plain }} { text', 'plain }} { text'],
  ['{{ n }}', 5],
  ['{{n}}\n', 5],
  ['{{ none }}', null],
  ['{{ list }}', [1, 'a']],
  [' {{ n }}', ' 5'],
  ['{{ n }}\n\n', '5\n\n'],
  ['{{ n }}\n{{ yes }}', '5\ntrue'],
  ['is {{ list }}', 'is [1,"a"]'],
  ["{{ '{{' }} n }}", '{{ n }}'],
  [`{{ "}}" + '\\'}}' + '''it's }}''' + r'\\d' }}`, "}}'}}it's }}\\d"],
  ["{{{'a': {'b': n}}}}", { a: { b: 5 } }],
  ['{"a": {{ n }}}', '{"a": 5}'],
  ["{{ n // it's {\n + 1 }}", 6],
  ["{{ 'http://x' }}/y", 'http://x/y'],
])('%j renders as %j', (template, expected) => {
  expect(render.value(template)).toEqual(expected);
});

test.each([
  ['a {{ n', 'the {{ at character 3 is not closed'],
  ['{{ n }', 'not closed'],
  ["{{ 'n }}", 'not closed'],
  ["{{ {'a': 1 }}", 'not closed'],
  ['a {{  }}', 'the {{ }} at character 3 is empty'],
  ['{{ n + }}', 'syntax error'],
])('%j is refused with "%s"', (template, message) => {
  expect(() => compileTemplate(template)).toThrow(ExpressionError);
  expect(() => compileTemplate(template)).toThrow(message);
});

test('strings render at any depth, and keys do not', () => {
  expect(render.value({ '{{ n }}': ['{{ n }}', { b: 'x{{ yes }}' }, 1, null] })).toEqual({
    '{{ n }}': [5, { b: 'xtrue' }, 1, null],
  });
});

test('a rendered value is never read as a template', () => {
  expect(render.value(['{{ sly }}', '{{ [sly] }}', '{{ sly }}!'])).toEqual([
    '{{ n }}',
    ['{{ n }}'],
    '{{ n }}!',
  ]);
});

test('text is always a string, and never null', () => {
  expect(render.text('{{ n }}\n')).toBe('5');
  expect(render.text('{{ list }}')).toBe('[1,"a"]');
  expect(() => render.text('a {{ none }}')).toThrow('{{ none }} is null');
});

test('parts say which text came from an expression, and refuse collections', () => {
  expect(render.parts('/a/{{ n }}')).toEqual([
    { text: '/a/', fromExpression: false },
    { text: '5', fromExpression: true },
  ]);
  expect(() => render.parts('{{ list }}')).toThrow('{{ list }} is a list');
  expect(() => render.parts('{{ {} }}')).toThrow('is a map');
  expect(() => render.parts('{{ none }}')).toThrow('is null');
});

describe('for any template', () => {
  const options = { seed: 20_240_611, numRuns: 1000 };
  const unit = fc.constantFrom('{', '}', '{{', '}}', "'", '"', "'''", '\\', '//', '\n', ' ', 'a', 'é');
  const awkward = fc.string({ unit, maxLength: 12 });
  const literal = awkward.filter((text) => !`${text}{`.includes('{{'));
  const spellings = [
    (text) => JSON.stringify(text),
    (text) => `'${text.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`,
    (text) => `'''${text.replace(/['\\]/g, '\\$&')}'''`,
    (text) => `{'a': {'b': ${JSON.stringify(text)}}}.a.b`,
  ];
  const piece = fc.record({ before: literal, value: awkward, spell: fc.constantFrom(...spellings) });

  test('the parser recovers the pieces that it was built from', () => {
    const property = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
      const template = pieces.map(({ before, value, spell }) => `${before}{{${spell(value)}}}`).join('');
      const expected = pieces.flatMap(({ before, value }) => [
        ...(before ? [{ text: before, fromExpression: false }] : []),
        { text: value, fromExpression: true },
      ]);
      expect(render.parts(template)).toEqual(expected);
    });
    fc.assert(property, options);
  });

  test('the parser keeps all of the text or gives an expression error', () => {
    const squeeze = (text) => text.replace(/\s/g, '');
    const property = fc.property(awkward, (template) => {
      let parts;
      try {
        parts = compileTemplate(template);
      } catch (error) {
        expect(error).toBeInstanceOf(ExpressionError);
        return;
      }
      const rebuilt = parts.map((part) => part.literal ?? `{{${part.expression.source}}}`).join('');
      expect(squeeze(rebuilt)).toBe(squeeze(template));
    });
    fc.assert(property, options);
  });
});
