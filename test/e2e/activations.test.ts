import { userInfo } from 'node:os';
import { impactOf } from '@countersign/audit';
import { loadConfiguration } from '@countersign/config';
import { beforeEach, expect, test } from 'vitest';
import { standingOfferOf } from '../../packages/rules/src/standing.ts';
import { useNotifiedBusiness, verified, webhook } from '../notifications/receiver.ts';

const { business: shop, receiver } = useNotifiedBusiness({
  inProcess: true,
  edit(document) {
    const events = ['configuration.activated'];
    document.notifications = {
      ops: webhook('ops', { roles: ['operator'], events }),
      finance: webhook('finance', { roles: ['finance'], events }),
    };
  },
});
beforeEach(shop.reset);

const newest = async () => (await shop.oncall.get('/v1/activations?limit=1')).items[0];
const whole = ({ id }) => shop.oncall.get(`/v1/activations/${id}`);
const withQuorum = (quorum) => (document) => void (document.policy[1].quorum = quorum);
const exported = async () => (await shop.system.local('audit', 'export')).stdout;
async function activate(change, ...flags) {
  shop.system.write('countersign.yaml', shop.configWith(change));
  const result = await shop.system.local('activate', ...flags);
  await shop.system.topology.reload();
  return result;
}

test('an activation records who and why, its diff and what it would change, and operators are told', async () => {
  const refund = await shop.refund(shop.bot, shop.order(), 100);
  const { stdout } = await activate(
    withQuorum(2),
    '--by',
    'ann@example.com',
    '--reason',
    'Two pairs of eyes.',
  );
  expect(stdout).toMatch(/is active\.\nOf \d+ past decisions?, 1 would change: 1 put to other people\./);
  const activation = await whole(await newest());
  expect(activation).toMatchObject({
    by: { stated: 'ann@example.com', account: userInfo().username },
    ...{ occasion: 'activate', reason: 'Two pairs of eyes.', comparedWith: 'previous', changeCount: 1 },
    changes: [
      {
        path: 'policy.refunds',
        kind: 'changed',
        diff: expect.stringMatching(/ role: finance\n\+quorum: 2\n$/),
      },
    ],
    impact: { wholeLog: true, changed: 1, examples: [{ id: refund.id, would: { decision: 'ask' } }] },
  });

  const notice = verified(await receiver.next('ops', { id: `/inbox/activations/${activation.id}` }));
  expect(notice).toMatchObject({ type: 'configuration.activated', data: { statedBy: 'ann@example.com' } });
  expect(JSON.stringify(notice)).not.toContain('Two pairs');
  expect(receiver.requests.filter(({ channel }) => channel === 'finance')).toEqual([]);
  await shop.reviewer.reject(refund, 'No.');
});

test('a reload names nobody, and takes one reason afterwards, which is marked as such', async () => {
  await shop.reconfigure(withQuorum(3));
  expect(await newest()).toMatchObject({ by: { stated: null }, occasion: 'reload', reason: null });
  await expect.poll(async () => (await newest()).impact).not.toBeNull();

  expect((await activate(withQuorum(3), '--by', 'bo', '--reason', 'Audit.')).stdout).toContain(
    'added afterwards',
  );
  expect((await activate(withQuorum(3), '--reason', 'Another.')).stdout).toContain('nothing is recorded');
  expect(await newest()).toMatchObject({
    by: { stated: null },
    reason: 'Audit.',
    reasonAdded: { by: { stated: 'bo' } },
  });
});

test('a restart, or a new comment, records nothing', async () => {
  const kept = async () =>
    (await exported()).match(/"type":"(ConfigurationActivated|ConfigurationKept|ActivationDescribed)"/g);
  const before = await kept();
  await shop.system.restart(() => shop.system.write('countersign.yaml', `# A comment\n${shop.configWith()}`));
  expect(await kept()).toEqual(before);
});

test('a secret that is typed in the file reaches neither the log nor the API, and the log verifies', async () => {
  const text = shop.configWith(
    (document) => (document.connections.shop.write.headers.authorization = 'Bearer hunter2'),
  );
  await shop.system.reconfigure(`# The old one was hunter2-old\nx-spare: hunter2-spare\n${text}`);
  const activation = await whole(await newest());
  expect(activation.changes[0].diff).toMatch(/-.*Bearer \$\{WRITE_TOKEN\}\n\+.*\[redacted\]#/);
  expect(JSON.stringify(activation) + (await exported()) + shop.system.logs()).not.toContain('hunter2');
  expect(await shop.system.verify()).toMatchObject({ ok: true });
});

test('no recorded hash confirms a guess at a typed secret, and a change to one is an activation', async () => {
  const typing = (password) => (document) => {
    document.connections.shop.headers = { 'x-shop': password };
    document.policy[1].standing = { max: '1h' };
  };
  const { stdout } = await activate(typing('hunter2'));
  const { configurationHash } = await newest();
  expect(stdout).toContain(`Configuration ${configurationHash} is active.`);
  const order = shop.order();
  const refund = await shop.refund(shop.bot, order, 100);
  await shop.reviewer.reject(refund, 'No.');
  // An unknown write records its action's definition.
  order.onWrite(() => ({ status: 500 }));
  const note = await shop.reviewer.approve(await shop.setNote(shop.bot, order, 'new'));
  expect(note).toMatchObject({ status: 'unknown' });

  const guess = await loadConfiguration(`${shop.system.folder}/countersign.yaml`);
  const action = guess.actions.get(note.action);
  const { ruleHash } = standingOfferOf(guess.document.policy[1], guess.actions.get(refund.action)).standing;
  const log = await exported();
  for (const name of ['definitionHash', 'connectionHash', 'ruleHash']) expect(log).toContain(name);
  const hashes = [guess.hash, action.definitionHash, action.verbatimHash, action.connectionHash, ruleHash];
  expect(hashes.filter((hash) => log.includes(hash))).toEqual([]);

  await shop.oncall.resolve(note, 'none');
  await activate(typing('hunter3'));
  expect((await newest()).configurationHash).not.toBe(configurationHash);
});

test('the event that every request loads, and the page, stay small however large the configuration is', async () => {
  await shop.reconfigure((document) => {
    for (let index = 0; index < 8; index++)
      document.actions[`large_${index}`] = {
        ...document.actions.get_order,
        description: 'x'.repeat(150_000),
      };
  });
  const last = await shop.system.inLog(({ reader }) => reader.store.readLast('configuration'));
  expect(JSON.stringify(last).length).toBeLessThan(2000);
  const activation = await whole(await newest());
  expect(activation.changes.map(({ diff }) => diff)).toEqual(Array(8).fill(null));
  await shop.reconfigure();
  expect(await newest()).toMatchObject({ comparedWith: 'previous', changeCount: 8 });
});

test('the look back is bounded, and says how far it went', async () => {
  const read = () => shop.bot.propose('get_order', { order_id: shop.order().id });
  await read();
  const sinceMs = Date.now();
  for (let count = 0; count < 5; count++) await read();
  const configuration = await loadConfiguration(`${shop.system.folder}/countersign.yaml`);
  const within = (bounds) =>
    shop.system.inLog(({ reader }) => impactOf(reader, configuration, bounds), 'read');
  const impact = await within({ maxEvents: 10 });
  expect(impact).toMatchObject({ isWholeLog: false, changed: 0 });
  expect(impact.period.sinceMs).toBeGreaterThanOrEqual(sinceMs);
  expect(await within({ maxMs: -1 })).toMatchObject({ isWholeLog: false, period: null, unchanged: 0 });
});

test('only operators and auditors see activations, a page at a time', async () => {
  await shop.reconfigure(withQuorum(2));
  for (const path of ['/v1/activations', '/v1/activations/1']) {
    expect(await shop.reviewer.get(path)).toMatchObject({ http: 403, code: 'role_required' });
    expect(await shop.bot.get(path)).toMatchObject({ http: 403 });
  }
  expect(await shop.oncall.get('/v1/activations?cursor=2&limit=1')).toMatchObject({
    items: [{ id: '2' }],
    next: '1',
  });
  expect(await shop.oncall.get('/v1/activations?cursor=1')).toMatchObject({
    items: [{ comparedWith: 'none' }],
    next: null,
  });
  for (const id of ['0', '9999', '1e0']) expect(await whole({ id })).toMatchObject({ http: 404 });
});

test.each([
  [['activate', '--by', 'ann\u001b[2J'], 'one line'],
  [['activate', '--reason', ' '], '1 to 2000 characters'],
  [['serve', '--only', 'policy', '--by', 'ann'], 'nothing is activated'],
])('%j is refused', async (args, message) => {
  const { exitCode, stderr } = await shop.system.local(...args);
  expect(exitCode).not.toBe(0);
  expect(stderr).toContain(message);
});

test('a channel that an activation removes hears of that, with nothing private, and the record names it', async () => {
  await shop.reconfigure(({ notifications }) => void (notifications.ops.include_private = true));
  await activate(({ notifications }) => void delete notifications.ops, '--reason', 'It leaks.');
  const activation = await newest();
  expect(activation.silencedChannels).toEqual(['ops']);
  const notice = verified(await receiver.next('ops', { id: `/inbox/activations/${activation.id}` }));
  expect(notice.data.text).toContain('will not be told of further changes');
  expect(JSON.stringify(notice)).not.toContain('It leaks');
});
