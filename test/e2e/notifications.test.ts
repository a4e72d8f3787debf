import { expect, test } from 'vitest';
import { useNotifiedBusiness, verified, webhook } from '../notifications/receiver.ts';

const { business, receiver } = useNotifiedBusiness({
  inProcess: true,
  instances: 2,
  edit(document) {
    document.notifications = { team: webhook('team', { roles: ['finance'], people: ['oncall'] }) };
  },
});

test('two approval instances deliver each notification once', async () => {
  const { bot, reviewer, oncall, order, refund } = business;
  const proposals = await Promise.all(Array.from({ length: 5 }, () => refund(bot, order(), 100)));
  for (const proposal of proposals) {
    expect(verified(await receiver.next('team', proposal)).type).toBe('approval.requested');
  }
  await reviewer.approve(proposals[0]);
  const incident = await oncall.post('/v1/incidents', { agent: 'support-bot', reason: 'A wrong refund.' });
  expect(verified(await receiver.next('team', incident)).data).toMatchObject({ owners: ['oncall'] });

  await receiver.next('team', await refund(bot, order(), 100));
  expect(receiver.requests).toHaveLength(proposals.length + 2);
});
