import { Names } from '@countersign/core';
import { expect, test } from 'vitest';
import { compareParts, MAX_LISTED_CHANGES } from './changes.ts';
import { partsOf } from './parts.ts';
import { silencedChannels } from './silenced.ts';

const names = new Names('log', 'secret of the log', false);
const partsFrom = (written, { code = {}, keyedBy = names } = {}) =>
  partsOf(
    { written, code, document: { agents: {}, actions: {}, connections: {}, policy: [], ...written } },
    keyedBy,
  );
const textOf = async (written, more?) => (await partsFrom(written, more)).flat().join('\n');
const shop = (settings) => ({ connections: { shop: settings } });
const action = (definition) => ({ actions: { pay: definition } });

test.each([
  ['a credential, whatever its name', shop({ write: { headers: { 'x-sig': 'hunter2' } } })],
  ['a credential beside a variable', shop({ read: { headers: { authorization: 'hunter2:${REST}' } } })],
  ["a database's password", shop({ write: { user: 'billing', password: 'hunter2' } })],
  ["a proxy's password", shop({ proxy: { url: 'http://proxy:1', password: 'hunter2${REST}' } })],
  ['a header of the connection', shop({ headers: { 'X-Api-Key': 'hunter2' } })],
  ['a header under a harmless name', shop({ headers: { 'x-shop': 'hunter2' } })],
  ['a variable under a harmless name', shop({ env: { SHOP: 'hunter2${REST}' } })],
  ['a query under a harmless name', shop({ url: 'https://shop.example/?v=${V}&shop=hunter2' })],
  ['a harmless header in an argument', shop({ args: ['--header', 'X-Shop: hunter2'] })],
  ["a channel's query", { notifications: { ops: { url: '${HOOK}?shop=hunter2' } } }],
  [
    "a step's copy of a credential with a harmless name",
    {
      ...shop({ write: { headers: { 'x-shop': 'hunter2' } } }),
      ...action({ apply: { body: { shop: 'hunter2' } } }),
    },
  ],
  ["a program's environment", shop({ env: { DB_PASSWORD: 'hunter2' } })],
  ['the value after a flag', shop({ args: ['--verbose', '--token', 'hunter2'] })],
  ['the value in a flag', shop({ args: ['--api-key=hunter2'] })],
  ['a header in an argument', shop({ args: ['--header', 'Authorization: Bearer hunter2'] })],
  ['a password in an address', shop({ args: ['postgres://app:hunter2@db/shop'] })],
  ["a password in a connection's string", shop({ options: { db: 'Server=db;Password=hunter2;' } })],
  ["a webhook's path", { notifications: { ops: { url: '${SLACK}/services/hunter2' } } }],
  ["a step's query", action({ observe: { order: { get: '/o', query: { api_key: 'hunter2' } } } })],
  ["a step's path", action({ apply: { post: '/o/{{ args.id }}?token=hunter2' } })],
  ["a step's body", action({ apply: { body: { auth: { password: 'hunter2' } } } })],
  ['a let value', { let: { api_key: "'hunter2'" }, ...action({ let: { token: "'hunter2'" } }) }],
  [
    'a copy of a credential',
    { ...shop({ write: { password: 'hunter2' } }), ...action({ description: 'Use hunter2.' }) },
  ],
  ['what looks like a key', { policy: [{ name: 'a', when: "context.k == 'sk_hunter2abcdefghijkl'" }] }],
])('%s is not kept', async (_, written) => {
  const text = await textOf(written);
  expect(text).not.toContain('hunter2');
  expect(text).toContain('[redacted]#');
});

test("a number in a credential and a module's code are not kept", async () => {
  expect(
    await textOf(shop({ write: { pin: 918273 } }), { code: { shop: 'const pin = 918273' } }),
  ).not.toContain('918273');
});

test('variables, settings, templates and configured names stay readable', async () => {
  const written = {
    ...shop({
      url: 'https://shop.example/v1',
      write: { headers: { authorization: 'Bearer ${SHOP2WRITETOKENVALUE}' } },
    }),
    agents: { bot: { actions: ['PostV1CustomersCustomer'] } },
    sign_in: { session: '8h' },
    actions: {
      PostV1CustomersCustomer: {
        key: 'fixed',
        args: { properties: { password: { type: 'string' } } },
        let: { session: 'observed.order.session' },
        apply: { key_header: 'X-Once', body: { token: '{{ args.token }}' } },
      },
    },
  };
  expect(await textOf(written)).not.toContain('redacted');
});

test('a changed secret shows as a change, and its mark cannot be worked out without the secret of the log', async () => {
  const [one, other] = ['first', 'second'].map((password) => shop({ write: { password } }));
  const { changes } = await compareParts(await partsFrom(one), await partsFrom(other));
  expect(changes).toMatchObject([{ path: 'connections.shop', kind: 'changed' }]);
  expect(await textOf(one, { keyedBy: new Names('log', 'another', false) })).not.toBe(await textOf(one));
});

test('a rule that is put first changes no other, and a long entry shows only the lines around its change', async () => {
  const targets = Array.from({ length: 100 }, (_, index) => `order/${index}`);
  const before = { agents: { bot: { targets } }, policy: [{ name: 'a' }, { name: 'b' }] };
  const after = {
    agents: { bot: { targets: targets.with(50, '**') } },
    policy: [{ name: 'new' }, { name: 'a' }],
  };
  const { changes } = await compareParts(await partsFrom(before), await partsFrom(after));
  expect(changes.map(({ kind, path }) => `${kind} ${path}`)).toEqual([
    'added policy.new',
    'removed policy.b',
    'changed agents.bot',
  ]);
  expect(
    changes[2].hunks.flat().map(({ side, firstLine, lineCount }) => [side, firstLine, lineCount]),
  ).toEqual([
    ['same', 49, 3],
    ['removed', 52, 1],
    ['added', 52, 1],
    ['same', 53, 3],
  ]);
});

test('a flood of changed actions is counted, bounded, and does not push a rule out of view', async () => {
  const actions = Object.fromEntries(
    Array.from({ length: 700 }, (_, index) => [`a${index}`, { description: 'word '.repeat(200) }]),
  );
  const { changes, changeCount } = await compareParts(
    [],
    await partsFrom({ actions, policy: [{ name: 'all', then: 'allow' }] }),
  );
  expect([changeCount, changes.length]).toEqual([701, MAX_LISTED_CHANGES]);
  expect(JSON.stringify(changes[0])).toContain('then: allow');
  expect(JSON.stringify(changes).length).toBeLessThan(200_000);
});

const OPS = { type: 'webhook', url: '${OPS}', roles: ['operator'], events: ['configuration.activated'] };
const APP = { type: 'slack_app', channel: 'C01', roles: ['operator'] };

test.each([
  ['removed', OPS, {}, ['ops']],
  ['left without the event', OPS, { ops: { ...OPS, events: ['stop.set'] } }, ['ops']],
  ['left without the role', OPS, { ops: { ...OPS, roles: ['finance'] } }, ['ops']],
  ['led elsewhere', OPS, { ops: { ...OPS, url: '${OPS}/elsewhere' } }, ['ops']],
  ['a Slack app that is moved', APP, { ops: { ...APP, channel: 'C02' } }, ['ops']],
  ['renamed', OPS, { pager: OPS }, []],
  ['one that never heard of changes', { ...OPS, events: ['stop.set'] }, {}, []],
])('whether a channel is silenced if it is %s', async (_, ops, notifications, silenced) => {
  const before = await partsFrom({ notifications: { ops } });
  expect(silencedChannels(before, await partsFrom({ notifications }))).toEqual(silenced);
});
