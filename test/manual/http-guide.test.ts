import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../examples/refunds/shop.js';
import { deploy } from '../support/deployment.ts';
import { configurationsOf } from './pages.ts';

test("the HTTP guide's configuration works as written against the example shop", async () => {
  const env = { SHOP_READ_TOKEN: 'read-secret', SHOP_WRITE_TOKEN: 'write-secret' };
  const shop = await startShop({ port: 0, readToken: env.SHOP_READ_TOKEN, writeToken: env.SHOP_WRITE_TOKEN });
  onTestFinished(() => shop.close());
  const [written] = configurationsOf('docs/guides/gate-an-http-api.md');
  const system = await deploy({
    config: written.replace('http://127.0.0.1:4000', shop.url),
    env,
    inProcess: true,
  });
  onTestFinished(() => system.close());
  const [bot, reviewer, lead] = await system.as('support-bot', 'reviewer', 'lead');

  expect(await bot.propose('get_order', { order_id: '1042' })).toMatchObject({ result: { state: 'paid' } });
  expect(await bot.propose('refund_order', { order_id: '7', amount_cents: 1 })).toMatchObject({
    message: 'No order 7.',
  });
  const large = await bot.propose(
    'refund_order',
    { order_id: '1043', amount_cents: 4500 },
    { expectedVersion: 1 },
  );
  expect(await reviewer.vote(large)).toMatchObject({ status: 'pending' });
  expect(await lead.approve(large)).toMatchObject({ status: 'executed', reference: 're_1' });
  await reviewer.approve(await bot.propose('set_note', { order_id: '1043', note: 'Refunded.' }));
  expect(shop.orders.get('1043')).toMatchObject({ refunded_cents: 4500, note: 'Refunded.' });
});
