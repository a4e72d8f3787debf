import { expect, test } from 'vitest';
import { questionOf } from './question.ts';

const htmlOf = (shown) => questionOf({ summary: 'Do it', args: {}, ...shown }).html;
const wordsOf = (shown) =>
  htmlOf(shown)
    .replace(/<[^>]*>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();

test('a customer reads the fields that change, and values in plain words', () => {
  const diff = {
    before: { gift_wrap: true, city: 'Oslo' },
    after: { gift_wrap: false, city: 'Oslo', constructor: 1 },
  };
  expect(wordsOf({ diff, args: { note: '', items: [], coupon: null } })).toBe(
    'The request Do it What changes gift wrap Before Yes After No constructor Before None After 1 ' +
      'Details note Empty items None coupon None',
  );
});

test('names and values stay text', () => {
  const text = '<script>';
  const fields = { [text]: [text] };
  expect(htmlOf({ summary: text, args: fields, diff: { before: {}, after: fields } })).not.toContain(text);
});

test('many or deeply nested values are all there, without an element for each', () => {
  const many = Array.from({ length: 5000 }, (_, index) => index);
  const deep = many.slice(0, 60).reduce((inner) => [inner], 'innermost');
  for (const [args, last] of [
    [{ many }, '4999'],
    [{ deep }, 'innermost'],
  ]) {
    const html = htmlOf({ args, diff: { before: {}, after: args } });
    expect(html).toContain(last);
    expect(html.split('<li>').length).toBeLessThan(20);
  }
});
