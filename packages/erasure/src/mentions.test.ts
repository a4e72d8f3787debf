import { expect, test } from 'vitest';
import { mentionTestFor } from './mentions.ts';

const finds = (name, payload) => mentionTestFor({ names: [name] })(payload);

test.for([
  ['c-17', { args: { list: [{ customer: 'c-17' }] } }],
  ['c-17', { balances: { 'c-17': 12 } }],
  ['c-17', 'Refund c-17.'],
  ['c-17', "It is c-17's order"],
  ['c-17', 'https://shop.example/customers/c-17/orders?page=2'],
  ['c-17', '顧客c-17の注文'],
  ['kim@example.com', 'Kim <KIM@Example.com>'],
  ['kim@example.com', '/users?email=kim%40example.com&broken=%'],
  ['kim@example.com', '{"text": "To:\\nkim\\u0040example.com"}'],
  ['kim@example.com', '/search?q=to+kim%40example.com'],
  ['kim@example.com', JSON.stringify(JSON.stringify('To:\nkim@example.com'))],
  ['kim+shop@example.com', 'mailto:kim+shop@example.com'],
  ['Zoë Lee', 'Dear ZOE\u0308\n LEE,'],
  ['Zoë Lee', 'name=Zo%C3%AB+Lee'],
  ['88231144', { customer: 88231144 }],
  ['#W238(1)', 'order/#W238(1)'],
  ['0b5f1c2e-aaaa-4bbb-8ccc-0123456789ab', '0B5F1C2E-AAAA-4BBB-8CCC-0123456789AB'],
])('%s is found in %j', ([name, payload]) => {
  expect(finds(name, payload)).toBe(true);
});

test.for([
  ['c-17', ['c-170', 'abc-17', 'c-17-2', 'c-17_b', 'eu.c-17', 'c-17é', 'C-17', 'c-17@example.com']],
  ['kim@example.com', ['jo.kim@example.com', "o'kim@example.com", 'kim@example.com.au', 'kim@exampleXcom']],
  ['kim@example.com', ['jo%2Ekim%40example.com', 'jo+kim@example.com', 'akim@example.com']],
  ['Kim Lee', ['Kim Leeds', 'Joakim Lee', 'Kim Lee-Smith']],
  ['88231144', [882311440, 1.88231144, '88231144.5', null, true]],
])('%s is not any of %j', ([name, strangers]) => {
  expect(strangers.filter((stranger) => finds(name, { note: stranger }))).toEqual([]);
});

test('a field counts only under its own key and as the whole value, also in JSON inside a text', () => {
  const mentions = mentionTestFor({ fields: [['customer_id', '17']] });
  const own = [{ a: [{ customer_id: 17 }] }, { customer_id: ['3', '17'] }, { text: '{"customer_id": 17}' }];
  const others = [{ amount: 17 }, { customer_id: 170 }, { customer_id: '17 b' }, '{"customer_id": 17'];
  expect([own.map(mentions), others.map(mentions)]).toEqual([
    [true, true, true],
    [false, false, false, false],
  ]);
  expect(mentions('['.repeat(200_000) + ']'.repeat(200_000))).toBe(false);
});

test("a name that would match strangers' data is refused", () => {
  for (const name of ['', '  ', 'ab', '1042', '12.50', '---'])
    expect(() => mentionTestFor({ names: [name] }), name).toThrow(/--field customer_id=17/);
  expect(() => mentionTestFor({ fields: [['note', '']] })).toThrow('The field note needs a value.');
});
