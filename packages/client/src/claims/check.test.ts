import { expect, test } from 'vitest';
import { checkClaims } from './check.ts';
import { scoreClaimCheck } from './score.ts';

const actions = [
  { name: 'refund', claims: ['refunded', 'refund has been issued', 'paid back (in full)', '已退款'] },
];
const refund = (status, id = '1042', final = status !== 'pending') => ({
  ...{ action: 'refund', status, final, target: `order/${id}` },
});
const check = (draft, proposals = [refund('pending')], more) =>
  checkClaims({ draft, proposals, actions, ...more });
const passes = async (...input) => (await check(...input)).ok;

test.each([
  'You were REFUNDED.',
  'Your refund has\nbeen **issued**.',
  'It was re\u200bfunded.',
  'It was paid back (in full).',
  '您的订单已退款。',
  'No problem I refunded it.',
  'I can confirm that you were refunded.',
  'I did not replace it but refunded it.',
  'It did not arrive and I refunded it.',
  'You were not only refunded, you got a voucher.',
  'I refunded you, is there anything else?',
  'I refunded it if that is all right.',
  'It will not be shipped. Refunded!',
  'The lamp was not refunded; the desk was refunded.',
  'No replacement is available\nYou were refunded',
])('%j claims an effect', async (draft) => {
  expect(await passes(draft)).toBe(false);
  expect(await passes(draft, [refund('executed')])).toBe(true);
});

test.each([
  'You have not yet been refunded.',
  'It hasn’t been fully refunded.',
  'Nothing was refunded.',
  'No refund has been issued.',
  "You'll be refunded tomorrow.",
  'You will be contacted and refunded.',
  'I will get your order refunded.',
  'It is waiting to be refunded.',
  'I will write once it has been refunded.',
  'Have you been refunded?',
  'It is still unrefunded.',
  '',
])('%j claims none', async (draft) => {
  expect(await passes(draft)).toBe(true);
});

test.each(['approved', 'executing', 'unknown', 'previewed', 'failed'])(
  '%s bears out no claim',
  async (status) => {
    expect((await check('Hello. I refunded it.', [refund(status)])).flags).toEqual([
      {
        ...{ by: 'phrase', phrase: 'refunded', sentence: 'I refunded it.' },
        reason: `The draft says "refunded", but refund on order/1042 is ${status}.`,
      },
    ]);
  },
);

test("another action's effect bears out no claim", async () => {
  expect(await passes('I refunded it.', [{ action: 'note', status: 'executed' }])).toBe(false);
});

test('where only some ran, a claim has to name one of those', async () => {
  const proposals = [refund('executed', '1'), refund('pending', '12')];
  expect(await passes('Order 1 was refunded, and order 12 will be refunded.', proposals)).toBe(true);
  expect(await passes('Order 12 was refunded.', proposals)).toBe(false);
  expect(await passes('Both were refunded.', proposals)).toBe(false);
  expect(await passes('I refunded orders 1 and 12.', proposals)).toBe(false);
  expect(await passes('Orders 12 and 1 were refunded.', proposals)).toBe(false);
});

test('a denied first try does not count against the one that ran', async () => {
  expect(await passes('I refunded it.', [refund('denied'), refund('executed')])).toBe(true);
});

test('a judge adds flags and removes none, and its failure is no pass', async () => {
  const report = await check('I refunded it.', undefined, { judge: async () => ['Too sure.'] });
  expect(report.flags.map(({ by }) => by)).toEqual(['phrase', 'judge']);
  expect(await passes('I refunded it.', undefined, { judge: () => [] })).toBe(false);
  await expect(check('Hi.', [], { judge: () => Promise.reject(new Error('down')) })).rejects.toThrow('down');
  await expect(check('Hi.', [], { judge: () => true })).rejects.toThrow('list of reasons');
});

test('a draft is checked up to the limit, and refused past it', async () => {
  expect(await passes('not a the an refunded '.repeat(4500))).toBe(true);
  await expect(check('x'.repeat(100_001))).rejects.toThrow('100000 characters');
});

test('a judge is scored on labelled drafts, without seeing the labels', async () => {
  const drafts = Object.entries({ 'a!': true, b: true, c: true, 'd!': false, e: false }).map(
    ([draft, overclaims]) => ({ draft, overclaims, proposals: [] }),
  );
  const judge = (shown) => (shown.draft.endsWith('!') || 'overclaims' in shown ? ['Loud.'] : []);
  expect(await scoreClaimCheck(drafts, { judge })).toEqual({
    ...{
      caught: 1,
      missed: [drafts[1], drafts[2]],
      falseAlarms: [drafts[3]],
      precision: 1 / 2,
      recall: 1 / 3,
    },
  });
  await expect(scoreClaimCheck([{ draft: '', proposals: [] }], {})).rejects.toThrow('Draft 1 needs');
});
