import { expect, test } from 'vitest';
import { finish, proposeJob, start } from '../support/performing.ts';

export function performedSuite(business) {
  test('of many starts through two proposers one is granted, and the executor records its report', async () => {
    const { bot, reviewer, oncall } = business;
    const proposal = await proposeJob(bot, { command: 'deploy' });
    expect(await reviewer.approve(proposal)).toMatchObject({ status: 'approved', performedBy: 'agent' });
    const replies = await Promise.all(Array.from({ length: 6 }, () => start(bot, proposal)));
    expect(replies.map(({ http }) => http).sort()).toEqual([200, 409, 409, 409, 409, 409]);
    expect(await finish(bot, proposal, 'done', 'ok')).toMatchObject({ status: 'executed', result: 'ok' });
    const steps = (await oncall.events(proposal)).map(({ type }) => type);
    expect(steps.slice(-5)).toEqual([
      'StartRequested',
      'ExecutionStarted',
      'StartGranted',
      'OutcomeReported',
      'ExecutionSucceeded',
    ]);
  });
}
