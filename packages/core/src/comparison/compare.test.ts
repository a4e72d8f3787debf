import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { canonicalJson } from '../values/json.ts';
import { compareValues, compareChanges } from './compare.ts';
import { effortFor } from './effort.ts';
import { aroundFold, linesOfBlock, spansOfLine } from './layout.ts';
import { compareText } from './text.ts';

const textWithout = (blocks, left) =>
  blocks.flatMap(({ side, parts }) => (side === left ? [] : parts)).join('');
const marksOf = (blocks, side) =>
  blocks.flatMap((block) => block.parts.filter((part, index) => block.side === side && index % 2 && part));

/** One side, from nothing but what is shown. */
function rebuild(difference, left) {
  if (difference.kind === 'same') return difference.value;
  if (difference.kind === 'replaced') return left === 'added' ? difference.before : difference.after;
  if (difference.kind === 'text') return textWithout(difference.blocks, left);
  const members = difference.entries.flatMap((entry) => {
    if (entry.side === 'changed') return [[entry.name, rebuild(entry.difference, left)]];
    return entry.side === left ? [] : entry.members;
  });
  return difference.kind === 'list' ? members.map(([, value]) => value) : Object.fromEntries(members);
}

function expectBothSides({ difference }, before, after) {
  // Not `toEqual`, which would take minutes to describe a difference between large values.
  expect(canonicalJson(rebuild(difference, 'added')) === canonicalJson(before)).toBe(true);
  expect(canonicalJson(rebuild(difference, 'removed')) === canonicalJson(after)).toBe(true);
}

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
const range = (count, item) => Array.from({ length: count }, (_, index) => item(index));

describe('no change is hidden', () => {
  const text = fc
    .array(
      fc.constantFrom(
        'a',
        'bb',
        '1.5',
        ' ',
        '\n',
        '\n',
        '\r\n',
        '😀',
        '😁',
        '語',
        ',',
        'a b\n',
        'x😀'.repeat(20),
      ),
      {
        size: 'medium',
      },
    )
    .map((pieces) => pieces.join(''));

  test('both texts can be rebuilt, line by line under the right numbers, however little may be spent', () => {
    const limits = fc.record({ steps: fc.nat(3000), places: fc.nat(8) }, { requiredKeys: [] });
    fc.assert(
      fc.property(text, text, limits, (before, after, limit) => {
        const blocks = compareText(before, after, { ...effortFor(0), ...limit });
        expect([textWithout(blocks, 'added'), textWithout(blocks, 'removed')]).toEqual([before, after]);
        const unmarked = (left) =>
          blocks
            .flatMap(({ side, parts }) =>
              side === left || (side !== 'same' && parts.length === 1)
                ? []
                : parts.filter((_, at) => at % 2 === 0),
            )
            .join('');
        expect(unmarked('added')).toBe(unmarked('removed'));
        for (const block of blocks.flatMap(
          (whole) => (whole.side === 'same' && aroundFold(whole, false, false)) || whole,
        )) {
          const source = (block.side === 'removed' ? before : after).split('\n');
          expect([...linesOfBlock(block)].map((line) => line.join(''))).toEqual(
            source.slice(block.firstLine - 1, block.firstLine - 1 + block.lineCount),
          );
          expect(block.parts.some((part) => /\p{Cs}/u.test(part))).toBe(false);
        }
      }),
      { numRuns: 400 },
    );
  });

  test('both values can be rebuilt', () => {
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, true, 0, 1, 2, '', '1', 'a b', 'a c', '[1]', '[ 1]', '{"a":1}'),
        fc.array(tie('json'), { maxLength: 5 }),
        fc.dictionary(fc.constantFrom('id', 'a', '__proto__', 'toString'), tie('json')),
      ),
    }));
    const value = fc.array(json, { maxLength: 6 });
    fc.assert(
      fc.property(value, value, (before, after) =>
        expectBothSides(compareValues(before, after), before, after),
      ),
      { numRuns: 400 },
    );
  });

  test('a long line that is all new is never folded', () => {
    const [, block] = compareValues('a\n', `a\n${'x '.repeat(5000)}`).difference.blocks;
    expect(spansOfLine([...linesOfBlock(block)][0], block).map(({ is }) => is)).toEqual(['plain']);
  });
});

describe('only the changed words are marked', () => {
  const row = (index, price) => `item ${index} costs ${price} each`;
  const pairs = (first, last) =>
    `${first} ${range(100_000, (index) => `k${index}=${index % 7}`).join(' ')} ${last}`;
  const prose = 'We will pay the sum that was agreed, and no more. '.repeat(100);
  test.each([
    [
      'one number in a long paragraph',
      `${prose}1,000.50 ${prose}`,
      `${prose}1,900.50 ${prose}`,
      ['000.50'],
      ['900.50'],
    ],
    ['two values far apart in a line of 900 KB', pairs('a', 'b'), pairs('c', 'd'), ['a', 'b'], ['c', 'd']],
    [
      'a word of 50 KB',
      `${'ab'.repeat(12_500)}c${'ab'.repeat(12_500)}`,
      `${'ab'.repeat(12_500)}dd${'ab'.repeat(12_500)}`,
      ['c'],
      ['dd'],
    ],
    ['a character of Japanese', '金額は百円です', '金額は千円です', ['百'], ['千']],
    [
      'a block of 40 lines',
      lines(40, (at) => row(at, 5)),
      lines(40, (at) => row(at, 6)),
      range(40, () => '5'),
      range(40, () => '6'),
    ],
    ...[(at) => at < 700, (at) => at < 1400 && at % 2].map((isChanged, index) => [
      `700 of 1,500 lines, ${index ? 'spread out' : 'together'}`,
      lines(1500, (at) => row(at, 5)),
      lines(1500, (at) => row(at, isChanged(at) ? 6 : 5)),
      range(700, () => '5'),
      range(700, () => '6'),
    ]),
  ])('in %s', (_, before, after, removed, added) => {
    const { difference, isCoarse } = compareValues(before, after);
    expect([marksOf(difference.blocks, 'removed'), marksOf(difference.blocks, 'added')]).toEqual([
      removed,
      added,
    ]);
    expect(isCoarse).toBe(false);
  });

  test('and each changed line is beside its old self, though a line came between', () => {
    const after = lines(900, (at) => (at === 450 ? 'NEW\n' : '') + row(at, 6));
    const { difference, isCoarse } = compareValues(
      lines(900, (at) => row(at, 5)),
      after,
    );
    expect(marksOf(difference.blocks, 'removed')).toEqual(range(900, () => '5'));
    expect([difference.blocks.length, isCoarse]).toEqual([1800, false]);
  });
});

describe('JSON', () => {
  const outline = ({ entries }) =>
    entries.map((entry) =>
      entry.side === 'changed'
        ? [entry.name, outline(entry.difference)]
        : `${entry.side} ${entry.members.map(([name]) => name).join()}`,
    );
  const order = (id, cents = 100) => ({ state: 'paid', id, cents });

  test('an item that is inserted or removed does not make the others look changed', () => {
    const before = [order(1), order(2), order(3), order(4)];
    const after = [order(0), order(1, 200), order(2), order(4)];
    expect(outline(compareValues(before, after).difference)).toEqual([
      'added 0',
      [1, ['same state,id', 'removed cents', 'added cents']],
      'same 2',
      'removed 2',
      'same 3',
    ]);
  });

  test('held in text, it is compared both as JSON and as text', () => {
    const { asJson, blocks } = compareValues('{"a":1,"b":2}', '{"a":1.0,"b":3}').difference;
    expect(outline(asJson)).toEqual(['same a', 'removed b', 'added b']);
    expect(marksOf(blocks, 'added')).toEqual(['1.0', '3']);
  });

  test.each(['{"a":1,"a":2}', '{"a":12345678901234567890}', '[not json'])(
    '%s is compared only as text',
    (after) => {
      expect(compareValues('{"a":2}', after).difference).toMatchObject({ kind: 'text', asJson: undefined });
    },
  );

  test('changes with the same path are all kept', () => {
    const changes = [
      { path: 'a.b', before: 1 },
      { path: 'a.b', before: 2, after: null },
    ];
    expect(outline(compareChanges(changes).difference)).toEqual(['removed a.b,a.b', 'added a.b']);
  });
});

test.each([
  [
    'lines with nothing to tell them apart',
    (seed) => lines(30_000, (at) => Math.imul(at * at + seed, 0x9e3779b1 * seed) >>> 31),
  ],
  ['a list in which every second item changes', (seed) => range(22_000, (at) => (at % 2 ? seed : -at - 1))],
])('a comparison that runs out says so, and loses nothing: %s', (_, make) => {
  const [before, after] = [make(1), make(3)];
  const comparison = compareValues(before, after);
  expect(comparison.isCoarse).toBe(true);
  expectBothSides(comparison, before, after);
});
