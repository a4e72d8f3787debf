import { join } from 'node:path';
import { deleteWalDatabase } from '@countersign/store';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { latch } from '../support/target.ts';
import { eventsIn } from './log.ts';
import { useNotifiedBusiness, verified, webhook } from './receiver.ts';

const { business, receiver } = useNotifiedBusiness({});
beforeEach(business.reset);
const ask = () => business.refund(business.bot, business.order(), 100);

/** Each test has channels of its own. */
const configure = (...names) =>
  business.reconfigure((document) => {
    const channels = names.map((name) => [name, webhook(name, { roles: ['finance', 'operator'] })]);
    document.notifications = Object.fromEntries(channels);
  });
const recorded = async (channel, { id }) =>
  (await eventsIn(business.system))
    .filter(({ data }) => data.channel === channel && data.subject === id)
    .map(({ type }) => type);
const untilRecorded = (channel, subject, type) =>
  expect.poll(() => recorded(channel, subject)).toContain(type);

test('with no channel nothing is recorded, and a new channel does not get the past', async () => {
  const earlierCount = (await eventsIn(business.system)).length;
  const [pending, stop] = [await ask(), await business.oncall.stop({ agent: 'deploy-bot' })];
  expect((await eventsIn(business.system)).slice(earlierCount).filter(({ data }) => data.channel)).toEqual(
    [],
  );

  await configure('new');
  const first = await ask();
  expect(verified(await receiver.next('new', first)).data.url).toBe(
    `${business.system.url}/inbox/proposals/${first.id}`,
  );
  await receiver.next('new', await ask());
  expect([...receiver.about('new', pending), ...receiver.about('new', stop)]).toEqual([]);
});

test('a failure is retried under the same id, after Retry-After, and a redirect is not followed', async () => {
  await configure('flaky');
  const answers = [
    { status: 429, headers: { 'retry-after': '2' } },
    { status: 307, headers: { location: '/elsewhere' } },
  ];
  receiver.answer('flaky', () => answers.shift());
  const proposal = await ask();
  await untilRecorded('flaky', proposal, 'DeliverySucceeded');

  const attempts = receiver.about('flaky', proposal);
  expect(attempts.map((attempt) => verified(attempt).data.proposalId)).toEqual(Array(3).fill(proposal.id));
  expect(new Set(attempts.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  const pause = (await eventsIn(business.system)).find(
    ({ type, data }) => type === 'ChannelPaused' && data.channel === 'flaky',
  );
  expect(attempts[1].atMs).toBeGreaterThanOrEqual(pause.data.pausedUntilMs);
  expect(receiver.about('elsewhere', proposal)).toEqual([]);
});

test('an endpoint that hangs holds up neither the action nor another channel, and then hears only what is open', async () => {
  await configure('hanging', 'healthy');
  const { opened, open } = latch();
  onTestFinished(open);
  receiver.answer('hanging', () => opened);
  const first = await ask();
  await receiver.next('hanging', first);

  const decided = await ask();
  await receiver.next('healthy', decided);
  expect(await business.reviewer.approve(decided)).toMatchObject({ status: 'executed' });
  expect(await recorded('hanging', first)).toEqual(['DeliveryStarted']);

  open();
  await receiver.next('hanging', await ask());
  expect(receiver.about('hanging', decided)).toEqual([]);
});

test('410 disables a channel until the configuration changes', async () => {
  await configure('gone', 'witness');
  receiver.answer('gone', () => ({ status: 410 }));
  await untilRecorded('gone', await ask(), 'DeliveryFailed');
  const missed = await ask();
  await receiver.next('witness', missed);
  await expect.poll(business.system.logs).toMatch(/"channel":"gone".*410 Gone/);
  expect(receiver.about('gone', missed)).toEqual([]);

  receiver.answer('gone', () => undefined);
  await configure('gone');
  await receiver.next('gone', missed);
});

test('after a crash and the loss of the views, what is due is sent and what was sent is not', async () => {
  const { system, oncall } = business;
  await configure('durable');
  const [sent, sentStop] = [await ask(), await oncall.stop({ agent: 'desk-bot' })];
  for (const subject of [sent, sentStop]) await untilRecorded('durable', subject, 'DeliverySucceeded');
  receiver.answer('durable', () => ({ status: 500, headers: { 'retry-after': '3' } }));
  const failed = await ask();
  await untilRecorded('durable', failed, 'DeliveryFailed');
  receiver.answer('durable', () => undefined);
  const [untried, stop] = [await ask(), await oncall.stop({ agent: 'second-bot' })];

  await system.crash(() =>
    ['views.db', 'views-work.db', 'views-cursors.db'].forEach((name) =>
      deleteWalDatabase(join(system.folder, '.countersign', name)),
    ),
  );
  for (const subject of [failed, untried, stop]) await untilRecorded('durable', subject, 'DeliverySucceeded');
  await receiver.next('durable', await ask());
  expect([sent, sentStop].map((subject) => receiver.about('durable', subject).length)).toEqual([1, 1]);
});
