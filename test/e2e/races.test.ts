import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { latch } from '../support/target.ts';

const business = useBusiness({ killable: true, instances: 2 });
beforeEach(business.reset);
const { order, refund, setNote } = business;
const via = (client, instance) => business.system.withToken(client.token, instance % 2);
/** Instances that share a thread only take turns. */
const raceInTwoProcesses = () => business.system.runAsProgram();

test('scenario 23: one approval sent 50 times to two instances is one vote and one effect', async () => {
  await raceInTwoProcesses();
  const { bot, reviewer } = business;
  const paid = order();
  const proposal = await setNote(bot, paid, 'once');
  const replies = await Promise.all(
    Array.from({ length: 50 }, (_, index) => via(reviewer, index).approve(proposal)),
  );
  for (const reply of replies)
    expect(reply).toMatchObject({ http: 200, status: 'executed', votes: [{ by: 'reviewer' }] });
  expect(paid.writesReceived()).toHaveLength(1);
});

test('scenario 23: approve against reject has one winner, and the loser learns who decided', async () => {
  await raceInTwoProcesses();
  const { bot, reviewer, lead } = business;
  for (let round = 0; round < 10; round++) {
    const paid = order();
    const proposal = await setNote(bot, paid, 'contested');
    const [approval, rejection] = await Promise.all([
      via(reviewer, round).vote(proposal),
      via(lead, round + 1).reject(proposal, 'No.'),
    ]);
    const isApproved = approval.http === 200;
    expect([approval.http, rejection.http].sort()).toEqual([200, 409]);
    expect(isApproved ? rejection : approval).toMatchObject({
      code: 'not_pending',
      decidedBy: [isApproved ? 'reviewer' : 'lead'],
    });
    expect(await bot.outcome(proposal)).toMatchObject({ status: isApproved ? 'executed' : 'rejected' });
    expect(paid.writesReceived()).toHaveLength(isApproved ? 1 : 0);
  }
});

test('of many proposals against one state of a target, one runs, even without conditional writes', async () => {
  await raceInTwoProcesses();
  const { bot, reviewer } = business;
  const paid = order();
  const proposals = await Promise.all(
    Array.from({ length: 8 }, (_, index) => setNote(bot, paid, `note ${index}`)),
  );
  const outcomes = await Promise.all(
    proposals.map((proposal, index) => via(reviewer, index).approve(proposal)),
  );
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['executed', ...Array(7).fill('stale')]);
  expect(paid.writesReceived()).toHaveLength(1);
});

test('a slow target holds up no other', async () => {
  const { bot, reviewer } = business;
  const [slow, held] = [order(), latch()];
  onTestFinished(held.open);
  slow.onWrite((proceed) => held.opened.then(proceed));
  const waiting = await setNote(bot, slow, 'slow');
  await reviewer.vote(waiting);
  await bot.until(waiting, 'executing');
  const others = await Promise.all(
    Array.from({ length: 12 }, async () => reviewer.approve(await setNote(bot, order(), 'quick'))),
  );
  expect(others.map(({ status }) => status)).toEqual(Array(12).fill('executed'));
  expect(await bot.read(waiting)).toMatchObject({ status: 'executing', outcome: 'unknown', final: false });
  held.open();
  expect(await bot.outcome(waiting)).toMatchObject({ status: 'executed' });
});

test('a quorum needs that many people, and not the owner of the agent', async () => {
  const { bot, reviewer, lead, system } = business;
  const [[owned], paid] = [await system.as('second-bot'), order()];
  const large = await refund(bot, paid, 4500);
  await reviewer.vote(large);
  expect(await (await system.withNewToken('reviewer')).vote(large)).toMatchObject({
    status: 'pending',
    votes: [{ by: 'reviewer' }],
  });
  expect(await lead.vote(await refund(owned, paid, 100))).toMatchObject({ http: 403, code: 'self_approval' });
  expect(paid.writesReceived()).toEqual([]);
  expect(await lead.approve(large)).toMatchObject({ status: 'executed', decidedBy: ['reviewer', 'lead'] });
});

test('scenario 27: a stop ends approved work, spares reads, outlives a restart and releases nothing old', async () => {
  const { bot, reviewer, oncall, system } = business;
  const orders = Array.from({ length: 8 }, () => order());
  const [during, afterRestart, ...before] = await Promise.all(orders.map((paid) => refund(bot, paid, 100)));
  expect(await oncall.vote(during)).toMatchObject({ http: 403, code: 'role_required' });
  expect(await reviewer.stop()).toMatchObject({ http: 403, code: 'role_required' });

  const stop = await system
    .whileExecutorsAreDown(async () => {
      for (const proposal of before) await reviewer.vote(proposal);
      // This one is lifted before any executor has seen it, and still bars what was approved.
      await oncall.resume(await oncall.stop());
    })
    .then(async () => {
      for (const proposal of before)
        expect(await bot.outcome(proposal)).toMatchObject({ status: 'stopped', outcome: 'none' });
      return oncall.stop();
    });
  // This stop covers every write, so it would also name one that a failed case had left with its target.
  const ownIds = [during, afterRestart, ...before].map(({ id }) => id);
  expect([stop.http, stop.inFlight.filter((id) => ownIds.includes(id))]).toEqual([201, []]);
  expect(await via(reviewer, 1).approve(during)).toMatchObject({ status: 'stopped' });
  expect(await bot.propose('get_order', { order_id: orders[0].id })).toMatchObject({ status: 'executed' });

  // Scenario 26 shows that a stop also outlives a kill.
  await system.restart();
  expect(await oncall.stops()).toMatchObject([{ id: stop.id, by: 'oncall', scope: {} }]);
  expect(await reviewer.approve(afterRestart)).toMatchObject({ status: 'stopped' });
  await oncall.resume(stop);
  expect(await reviewer.approve(during)).toMatchObject({ status: 'stopped' });
  expect(orders.flatMap((paid) => paid.writesReceived())).toEqual([]);
  expect(await reviewer.approve(await refund(bot, orders[0], 100))).toMatchObject({ status: 'executed' });
});

test('a stop covers only its scope, names the writes in flight, and refuses a misspelt name', async () => {
  const { bot, reviewer, oncall } = business;
  const [covered, spared, held] = [order(), order(), latch()];
  onTestFinished(held.open);
  covered.onWrite((proceed) => held.opened.then(proceed));
  const started = await setNote(bot, covered, 'on its way');
  await reviewer.vote(started);
  await expect.poll(() => covered.writesReceived()).toHaveLength(1);

  expect(await oncall.stop({ agent: 'suport-bot' })).toMatchObject({
    http: 400,
    detail: expect.stringContaining('support-bot'),
  });
  const stop = await oncall.stop({ agent: 'support-bot', target: `order/x/../${covered.id}` });
  expect(stop.inFlight).toEqual([started.id]);
  held.open();
  expect(await bot.outcome(started)).toMatchObject({ status: 'executed' });
  expect(await reviewer.approve(await setNote(bot, covered, 'again'))).toMatchObject({ status: 'stopped' });
  expect(await reviewer.approve(await setNote(bot, spared, 'fine'))).toMatchObject({ status: 'executed' });
});

test('a stop that is recorded during the re-check still keeps the write from its target', async () => {
  const { bot, reviewer, oncall } = business;
  const paid = order();
  const proposal = await setNote(bot, paid, 'too late');
  let stop;
  paid.onRead(async (proceed) => (await (stop ??= oncall.stop())) && proceed(), 2);
  expect(await reviewer.approve(proposal)).toMatchObject({ status: 'stopped' });
  expect(paid.writesReceived()).toEqual([]);
});
