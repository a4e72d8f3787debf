import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({
  inProcess: true,
  edit: (document) => (document.retention = { read_results: '2s' }),
});

test('the services’ own log is checkpointed, loses old and requested payloads, and still verifies', async () => {
  const { bot, reviewer, oncall, system } = business;
  const order = business.order();
  const read = await bot.propose('get_order', { order_id: business.order().id });
  const refund = await reviewer.approve(await business.refund(bot, order, 1200, { key: 'once' }));
  expect([read.status, refund.status]).toEqual(['executed', 'executed']);

  expect(await system.local('audit', 'erase', '--target', `order/${order.id}`)).toMatchObject({
    exitCode: 0,
  });
  expect(await business.refund(bot, order, 1200, { key: 'once' })).toMatchObject({
    replayed: true,
    outcome: 'done',
  });
  expect(order.writesReceived()).toHaveLength(1);

  const report = { ok: true, effects: 1, erasures: 2, unchecked: [{ code: 'voters_unknown' }] };
  await expect.poll(() => oncall.get('/v1/audit/verify'), { interval: 1000 }).toMatchObject(report);
  expect(await bot.read(read)).not.toHaveProperty('result');

  system.write('export.jsonl', (await system.remote(oncall, ['audit', 'export'])).stdout);
  const verified = await system.local('audit', 'verify', 'export.jsonl', '--json');
  expect(JSON.parse(verified.stdout)).toMatchObject(report);
});
