import { expect, test } from 'vitest';
import { noteStep, plansOf, refundStep } from '../support/plans.ts';
import { followTopic, sealingAgent } from './outside-agent.ts';

export function plansSuite(business) {
  test('a sealed plan is approved over HTTP, and two proposers run each of its steps once', async () => {
    const { system, reviewer } = business;
    const send = sealingAgent(
      system,
      JSON.parse((await system.local('key', 'create', 'support-bot')).stdout),
    );
    const answers = followTopic(system.topology, 'answers');
    try {
      const order = business.order();
      const steps = [refundStep(order, 100), noteStep(order, 'Sorry'), refundStep(order, 200)];
      const { openAmong } = send('POST', '/v1/plans', { key: order.id, steps }, { wait: 60 });
      await expect
        .poll(() => openAmong(answers).at(-1))
        .toMatchObject({ status: 201, body: { status: 'pending' } });
      const done = await plansOf(reviewer).approve(openAmong(answers).at(-1).body);
      expect(done).toMatchObject({ status: 'executed', outcome: 'done' });
      expect(order.writesReceived().map(({ body }) => body)).toEqual([
        { amount_cents: 100 },
        { note: 'Sorry' },
        { amount_cents: 200 },
      ]);
    } finally {
      await answers.stop();
    }
  });
}
