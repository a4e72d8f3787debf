import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { describeOutcome, describeReview } from './review.ts';
import { table } from './text.ts';

const PENDING = { id: 'p-1', status: 'pending' };
const printed = (lines) => stripVTControlCharacters(lines.join('\n'));
const section = (title, lines) =>
  printed(lines)
    .split(`${title} (untrusted`)[1]
    .split('\n\n')[0]
    .split('\n')
    .slice(1)
    .map((line) => line.replace('  │ ', ''));
const changesOf = (before, after) =>
  section('What changes', describeReview({ ...PENDING, diff: { before, after } }));

test('a changed line has its words in brackets, its number and its neighbours', () => {
  const text = (price) =>
    Array.from({ length: 20 }, (_, at) => `row ${at + 1}: ${at === 9 ? price : 0}\n`).join('');
  expect(changesOf(text(5), text(6))).toEqual([
    '  1 line removed, 1 added.',
    '  … 6 unchanged lines …',
    '   7  row 7: 0',
    '   8  row 8: 0',
    '   9  row 9: 0',
    '- 10  row 10: [-5-]',
    '+ 10  row 10: {+6+}',
    '  11  row 11: 0',
    '  12  row 12: 0',
    '  13  row 13: 0',
    '  … 7 unchanged lines …',
  ]);
});

test('a list shows the item that was inserted, and the field that changed', () => {
  const order = (id, to) => ({ id, to });
  expect(changesOf([order(1, '1 Main St')], [order(0, 'x'), order(1, '7 Main St')])).toEqual([
    '+ [0]: {',
    '+   "id": 0,',
    '+   "to": "x"',
    '+ }',
    '  [1]:',
    '    id: 1',
    '-   to: "[-1-] Main St"',
    '+   to: "{+7+} Main St"',
  ]);
});

test('escapes and foreign letters are spelt out in a diff, in keys and in values', () => {
  const lines = describeReview({
    ...PENDING,
    args: { payee: 'a\nex\u0430mple' },
    diff: { before: { 'k\u001b': 'example' }, after: { 'k\u001b': 'ex\u0430mple\u001b[2J' } },
  });
  expect(section('Arguments', lines)[1]).toBe('  "payee": "a\\nex<Cyrillic \u0430 U+0430>mple"');
  expect(section('What changes', lines)[1]).toBe(
    '+ k<U+001B>: "{+ex<Cyrillic \u0430 U+0430>mple<U+001B>[2J+}"',
  );
});

test('a long text that moved is shown as a diff', () => {
  const text = (word) => `${'so on '.repeat(1000)}${word}`;
  const drift = [{ path: 'observed.note', before: text('yes'), after: text('no') }];
  const [, added] = section('What moved', describeOutcome({ ...PENDING, drift }));
  expect(added).toMatch(/^\+ observed\.note: ".{80} … 5,840 unchanged characters … .{80}\{\+no\+\}"$/);
});

test('a hash in the place of content is explained, unless the agent only wrote such words', () => {
  const sha256 = 'a'.repeat(64);
  const diff = { before: `[content with SHA-256 ${sha256}]`, after: 'new' };
  const warns = (observed) =>
    printed(describeReview({ ...PENDING, diff, observed })).includes('too large to record, so');
  expect([warns({ file: { omitted: 'too large to record', sha256 } }), warns({})]).toEqual([true, false]);
});

test('a line break in a table is not shown as a hidden character', () => {
  expect(table(['A'], [['one\r\ntwo\nthree\r']])).toEqual(['A', 'one↵ two↵ three<U+000D>']);
});
