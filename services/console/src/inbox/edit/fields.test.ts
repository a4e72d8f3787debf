import { expect, test } from 'vitest';
import { editedArguments, fieldsOf, textOf } from './fields.ts';

const optional = (name, types, choices = []) => ({ name, isRequired: false, allowed: { types, choices } });
const required = (name, types) => ({ ...optional(name, types), isRequired: true });

/** It allows other names too. */
const schema = {
  names: undefined,
  declared: [
    required('cents', ['integer']),
    required('text', ['string']),
    optional('size', [], ['s', 'm']),
    optional('notify', [], [true, false]),
    optional('memo', ['string'], [null]),
    optional('id', ['string', 'integer']),
    optional('lines', ['array']),
    optional('rate', ['number']),
  ],
};
const args = {
  cents: 9007199254740991,
  text: '\na\r\nb\u202e\0',
  memo: null,
  id: 7,
  lines: [1e-7],
  extra: '',
};
const edited = (typed) => editedArguments(schema, args, typed);

test('each argument gets the field that its schema calls for', () => {
  expect(
    fieldsOf(schema, args).map(({ name, kind, presences, choices }) => [
      name,
      kind,
      presences.join(),
      ...choices,
    ]),
  ).toEqual([
    ['cents', 'integer', 'given'],
    ['text', 'text', 'given'],
    ['size', 'choice', 'absent,given', 's', 'm'],
    ['notify', 'choice', 'absent,given', true, false],
    ['memo', 'text', 'null,given,absent'],
    ['id', 'integer', 'given,absent'],
    ['lines', 'json', 'given,absent'],
    ['rate', 'number', 'absent,given'],
  ]);
});

test('an argument whose field was not touched keeps its exact value', () => {
  expect(edited({}).value).toEqual(args);
  expect(edited({ 'value:notify': 'false' }).value).toEqual({ ...args, notify: false });
});

test('an optional argument can be given, left out, emptied or set to null', () => {
  const { id, ...withoutId } = args;
  expect(edited({ 'presence:id': 'absent' }).value).toEqual(withoutId);
  expect(edited({ 'presence:memo': 'given' }).value.memo).toBe('');
  expect(edited({ 'value:memo': 'typed, and then set to null again' }).value.memo).toBe(null);
  expect(edited({ 'presence:rate': 'given', 'value:rate': ' .5 ' }).value.rate).toBe(0.5);
  expect(edited({ others: '{"more": 1}' }).value).toEqual({ ...args, extra: undefined, more: 1 });
});

test.each([
  ['value:cents', '40.00', 'whole number'],
  ['value:cents', '4,200', 'whole number'],
  ['value:cents', '', 'whole number'],
  ['value:cents', '9007199254740993', 'more digits'],
  ['value:lines', '[1,', 'not valid JSON'],
  ['value:lines', '[{"a": 1, "a": 2}]', 'appears twice'],
  ['others', '[]', 'in braces'],
  ['others', '{"cents": 1}', 'field of its own'],
])('%s does not take %j', (field, text, words) => {
  expect(edited({ [field]: text }).reason).toEqual([{ field, message: expect.stringContaining(words) }]);
});

test.each([
  ['a\r\nb\r\nc', 'a\nB\nnew\nc', 'a\r\nB\r\nnew\r\nc'],
  ['a\r\nb\nc\rd\n', 'a\nB\nc⟦U+000D⟧d\n', 'a\r\nB\nc\rd\n'],
  ['x\r\n\n\r\ny\n', 'X\n\ny\n', 'X\n\r\ny\n'],
  ['a\0\r\nb\u200b', 'A⟦U+0000⟧\nb', 'A\0\r\nb'],
  ['a\r\n', '', ''],
])('the untouched lines of %j keep their endings when %j is typed', (text, typed, wanted) => {
  expect(editedArguments(schema, { ...args, text }, { 'value:text': typed }).value.text).toBe(wanted);
});

test('hidden characters are spelt out in a text area, and come back as they were', () => {
  const text = 'a\u202e\u{e0041}\tb ⟦U+0041⟧ ⟦U+FFFFFF⟧ ⟦x⟧\n';
  const shown = textOf(fieldsOf(schema, { ...args, text })[1]);
  expect(shown).toBe('a⟦U+202E⟧⟦U+E0041⟧\tb ⟦U+27E6⟧U+0041⟧ ⟦U+27E6⟧U+FFFFFF⟧ ⟦x⟧\n');
  expect(editedArguments(schema, { ...args, text }, { 'value:text': `!${shown}` }).value.text).toBe(
    `!${text}`,
  );
});
