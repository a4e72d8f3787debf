import { Countersign } from '@countersign/client';
import { beforeEach, expect, test, vi } from 'vitest';
import { connect, textOf } from '../mcp/clients.ts';
import { useBusiness } from '../support/business.ts';
import { latch } from '../support/target.ts';
import { scrape } from './scrape.ts';

const MAX_BACKLOG = 3;

const business = useBusiness({
  inProcess: true,
  perCase: true,
  edit(document) {
    document.max_backlog = MAX_BACKLOG;
    document.breakers = [];
    document.policy.push({ name: 'notes', when: "action.name == 'set_note'", then: 'allow' });
  },
});
let slowTarget, slow, asked, queued;

const note = (order, key) => ({ action: 'set_note', args: { order_id: order.id, note: 'Hello' }, key });
const sendWithoutWaiting = (key) => business.bot.post('/v1/proposals', note(slow, key));
const metric = async (name, labels?) =>
  (await scrape(business.system.url, business.oncall.token)).sum(name, labels);

beforeEach(async () => {
  const { bot, order, refund } = business;
  [slowTarget, asked, queued] = [latch(), [], []];
  for (let count = 0; count <= MAX_BACKLOG; count++) asked.push(await refund(bot, order(), 100));
  slow = order();
  slow.onWrite((proceed) => slowTarget.opened.then(proceed));
  const until = (condition) => vi.waitUntil(condition, { timeout: 60_000 });
  await sendWithoutWaiting('first');
  await until(async () => slow.writesReceived().length === 1 && (await metric('largest_backlog')) === 1);
  for (let count = 1; count < MAX_BACKLOG; count++) queued.push(await sendWithoutWaiting(`queued-${count}`));
  await until(async () => (await metric('largest_backlog')) === MAX_BACKLOG);
  return slowTarget.open;
});

test('behind a slow target, a new write gets 429 and Retry-After, and nothing is recorded', async () => {
  const before = await metric('proposals_total');
  const response = await fetch(`${business.system.url}/v1/proposals`, {
    method: 'POST',
    headers: { authorization: `Bearer ${business.bot.token}`, 'content-type': 'application/json' },
    body: JSON.stringify(note(slow, 'refused')),
  });
  expect([response.status, response.headers.get('retry-after')]).toEqual([429, '1']);
  expect(await response.json()).toMatchObject({ code: 'backlog_full' });

  const { call } = await connect('v2', business.system.url, business.bot);
  expect(textOf(await call('set_note', note(slow).args))).toMatch(/^backlog_full: .*not recorded/);
  expect(await metric('proposals_total')).toBe(before);
  expect(await metric('overload_refusals_total', { code: 'backlog_full' })).toBe(2);
});

test('replays, reads, votes, edits, stops, cancels and other agents go on meanwhile', async () => {
  const { bot, reviewer, oncall, order, setNote, system } = business;
  const [secondBot] = await system.as('second-bot');
  expect(await sendWithoutWaiting('queued-1')).toMatchObject({ http: 200, id: queued[0].id, replayed: true });
  expect(await bot.propose('get_order', { order_id: order().id })).toMatchObject({ status: 'executed' });
  expect(await reviewer.approve(asked[0])).toMatchObject({ status: 'executed' });
  const args = { ...asked[1].args, amount_cents: 50 };
  expect(await reviewer.post(`/v1/proposals/${asked[1].id}/revise?wait=60`, { args })).toMatchObject({
    status: 'pending',
  });
  expect(await oncall.stop({ action: 'categorise' })).toMatchObject({ http: 201 });
  expect(await bot.post(`/v1/proposals/${asked[2].id}/cancel`)).toMatchObject({ status: 'cancelled' });
  expect(await setNote(secondBot, order(), 'Hello')).toMatchObject({ status: 'executed' });
  expect(await sendWithoutWaiting('refused')).toMatchObject({ http: 429 });
});

test('the client library sends a refused proposal again, and it runs once the target has caught up', async () => {
  const statuses = [];
  const client = new Countersign({
    url: business.system.url,
    token: business.bot.token,
    async fetch(url, init) {
      const response = await fetch(url, init);
      statuses.push(response.status);
      slowTarget.open();
      return response;
    },
  });
  const other = business.order();
  expect(await client.propose('set_note', note(other).args)).toMatchObject({ status: 'executed' });
  expect([statuses[0], statuses.at(-1), other.effects().length]).toEqual([429, 201, 1]);
  await expect.poll(() => metric('largest_backlog')).toBe(0);
});

test('an operator who has used up their rate can still stop', async () => {
  const { oncall } = business;
  await business.reconfigure((document) => (document.requests_per_second = 1));
  const many = (send) => Promise.all(Array.from({ length: 10 }, send));
  const [reads, stops] = await Promise.all([many(() => oncall.read(queued[0])), many(() => oncall.stop())]);

  const refused = reads.filter(({ code }) => code === 'rate_limited');
  expect(refused).not.toEqual([]);
  expect(stops.map(({ http }) => http)).toEqual(Array(10).fill(201));
  expect(await metric('overload_refusals_total', { code: 'rate_limited' })).toBe(refused.length);
});
