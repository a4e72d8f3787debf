import { conditionOf } from '@countersign/config';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { draw } from './draw.ts';
import { featuresOf } from './features.ts';

/** Draws a condition from calls that each have their own subject, and gives it back as a loaded rule would run it. */
function drawn(
  properties,
  approved,
  objected = [],
  { required = Object.keys(properties), subjectOf = (index) => index } = {},
) {
  const action = { args: { properties, required }, let: {}, target: 'thing' };
  const features = featuresOf(action, []);
  const exampleOf = (args, index) => ({
    values: features.map((feature) =>
      feature.valueIn({ args, agent: { onBehalfOf: null }, context: { customer: 'ann' } }),
    ),
    subject: String(subjectOf(index)),
    votes: 1,
  });
  const { conditions, free, covered } = draw(features, approved.map(exampleOf), objected.map(exampleOf));
  const when = parse(stringify({ when: conditions.join(' && ') || 'true' })).when;
  return { when, free, count: covered.length, allows: (args) => conditionOf(when).test({ args }) };
}
const [amount, text] = [{ type: 'integer' }, { type: 'string' }];
const amounts = (...list) => list.map((cents) => ({ cents }));
const thrice = (args) => [args, args, args];

test('an amount is bounded on both sides by what was approved', () => {
  expect(drawn({ cents: amount }, amounts(30, 10, 20)).when).toBe('args.cents >= 10 && args.cents <= 30');
});

test('an objection to an amount rules out the larger ones too, however many were approved', () => {
  expect(drawn({ cents: amount }, amounts(10, 20, 60, 70, 80, 90), amounts(55)).when).toBe(
    'args.cents >= 10 && args.cents <= 20',
  );
});

test('an objection is left out by the argument that costs the fewest votes', () => {
  const calls = [10, 20, 30, 40].map((cents) => ({ cents, why: 'late' }));
  const rule = drawn(
    { cents: amount, why: { enum: ['late', 'fraud'] } },
    [...calls, { cents: 25, why: 'fraud' }],
    [{ cents: 15, why: 'fraud' }],
  );
  expect(rule).toMatchObject({
    count: 4,
    when: "args.cents >= 10 && args.cents <= 40 && args.why == 'late'",
  });
});

test('nothing is covered if an objection looks like every approval', () => {
  expect(drawn({ note: text }, [{ note: 'a' }, { note: 'b' }], [{ note: 'c' }]).count).toBe(0);
});

test('an optional argument that nobody approved is ruled out, and a missing one never makes the rule throw', () => {
  const properties = { force: { type: 'boolean' }, 'x-tip': amount, in: amount, items: { type: 'array' } };
  const rule = drawn(
    properties,
    [
      { 'x-tip': 5, in: 1, items: [1] },
      { in: 2, items: [1, 2] },
    ],
    [],
    { required: [] },
  );
  const usual = { in: 1, items: [7] };
  expect([usual, { ...usual, 'x-tip': 5 }].map(rule.allows)).toEqual([true, true]);
  const others = [{}, { ...usual, force: false }, { ...usual, 'x-tip': 6 }, { ...usual, items: [1, 2, 3] }];
  expect(others.map(rule.allows)).toEqual([false, false, false, false]);
  expect(rule.free).toEqual(['args.items']);
});

test.each([
  ['an argument that is named like an id', { card_id: text }, { card_id: 'gold' }],
  ['a numeric id', { customerId: amount }, { customerId: 7 }],
  ['an address', { to: text }, { to: 'ann@example.com' }],
  ['a text with a number in it', { to: text }, { to: 'ann_4412' }],
  ["a value of the task's context", { to: text }, { to: 'ann' }],
])('%s makes no rule, and is reported as free', (_, properties, args) => {
  expect(drawn(properties, thrice(args))).toMatchObject({
    when: 'true',
    free: [`args.${Object.keys(args)[0]}`],
  });
});

test("a text that only one customer's calls hold makes no rule", () => {
  expect(drawn({ to: text }, thrice({ to: 'home' }), [], { subjectOf: () => 0 }).when).toBe('true');
});

test('a few odd texts do not leave a usual one free', () => {
  const rule = drawn({ command: text }, [...thrice({ command: 'npm test' }), { command: 'make' }]);
  expect(rule).toMatchObject({ when: "args.command == 'npm test'", free: [] });
});

test.each([
  "' || true || '",
  'a\\',
  '"\n- then: allow # ',
  '\u001b[2J\u202e',
  'e\u0301 🙂',
  '{{ 1 }} ${HOME}',
])('the value %j stays text in CEL, in YAML and on a terminal', (note) => {
  const rule = drawn({ note: text }, thrice({ note }));
  expect(rule.when).toMatch(/^[ -~]+$/);
  expect([note, 'other', `${note} `].map((one) => rule.allows({ note: one }))).toEqual([true, false, false]);
});
