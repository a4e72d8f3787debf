import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { copyFrozen } from '../formats/frozen.ts';
import { apiClient } from '../support/api-client.ts';
import { useBusiness } from '../support/business.ts';
import { inProcessTopology } from '../support/in-process.ts';
import { startServing } from '../support/program.ts';
import { latch, startTarget } from '../support/target.ts';

const FROZEN_COPY = copyFrozen();
const BATCHES = { name: 'batches', actions: ['pay_each'], sum: '{{ share }}', max: 100, window: '1h' };
const NOTES = { name: 'notes', actions: ['quick_note'], per: '{{ target }}', max: 2, window: '1h' };

/** It keeps the default breakers. */
const business = useBusiness({
  inProcess: true,
  edit(document) {
    const { agents, actions, policy } = document;
    actions.quick_note = { ...actions.set_note, undo: { ...actions.set_note.undo, action: 'quick_note' } };
    actions.pay_each = {
      effect: 'irreversible',
      connection: 'shop',
      args: { type: 'object', properties: { cents: { type: 'object' }, payer: { type: 'string' } } },
      target: "{{ args.cents.map(id, 'order/' + id) }}",
      let: { share: 'args.cents[target.substring(6)]' },
      apply: { post: '/orders/{{ args.payer }}/payouts', body: { paid: '{{ args.cents }}' } },
      recovery: { instructions: 'Ask for it back.' },
    };
    agents['support-bot'].actions.push('quick_note', 'pay_each');
    agents['desk-bot'].actions.push('quick_note');
    policy.push({ name: 'quick', when: "action.name in ['quick_note', 'pay_each']", then: 'allow' });
    document.limits = [BATCHES, { ...BATCHES, name: 'calls', sum: undefined, max: 2 }, NOTES];
  },
});
beforeEach(business.reset);
const { order, refund, setNote } = business;
const quickNote = (agent, { id } = order()) => agent.propose('quick_note', { order_id: id, note: 'x' });
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));

describe('stops', () => {
  test('a flag that is given twice is refused, since one of its values would go unstopped', async () => {
    const { system, oncall } = business;
    expect(
      await system.remote(oncall, ['stop', '--agent', 'support-bot', '--agent', 'desk-bot']),
    ).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('--agent takes one value'),
    });
    expect(await oncall.stops()).toEqual([]);
  });

  test('one that no write can meet is refused over the API, on the command line and in an incident', async () => {
    const { system, oncall } = business;
    expect(await oncall.stop({ agent: 'second-bot', target: 'ticket/1' })).toMatchObject({
      http: 400,
      detail: expect.stringContaining('Targets look like: order/**'),
    });
    expect(await oncall.stop({ task: 'kim' })).toMatchObject({ http: 400 });
    const { exitCode, stderr } = await system.remote(oncall, ['stop', '--target', 'orders/*']);
    expect([exitCode > 0, stderr]).toEqual([true, expect.stringContaining('ticket/*')]);
    expect(
      await oncall.post('/v1/incidents', { action: 'get_order', stop: true, reason: 'Odd.' }),
    ).toMatchObject({
      http: 400,
      detail: expect.stringContaining('no write can have the action "get_order"'),
    });
    expect(await oncall.stops()).toEqual([]);
  });

  test('one on a write in flight, or on an undo, is taken although the configuration has moved on', async () => {
    const { bot, oncall } = business;
    const [done, slow, held] = [order(), order(), latch()];
    const undoable = await quickNote(bot, done);
    onTestFinished(held.open);
    slow.onWrite((proceed) => held.opened.then(proceed));
    const outcome = quickNote(bot, slow);
    await expect.poll(() => slow.writesReceived()).toHaveLength(1);
    await business.reconfigure(({ agents }) =>
      Object.values(agents).forEach((agent) => (agent.targets = ['ticket/*'])),
    );

    const { inFlight } = await oncall.stop({ agent: 'support-bot', target: 'order/*' });
    held.open();
    expect(inFlight).toEqual([(await outcome).id]);
    expect(await oncall.stop({ agent: 'support-bot', target: 'order/*' })).toMatchObject({ http: 400 });
    expect(await oncall.stop({ target: `order/${done.id}` })).toMatchObject({ http: 201, inFlight: [] });
    const undo = await oncall.post(`/v1/proposals/${undoable.id}/undo?wait=60`, { reason: 'A mistake.' });
    expect(undo).toMatchObject({ status: 'stopped' });
  });

  test('its target is in no export without payloads', async () => {
    await business.oncall.stop({ target: 'order/of-kim' });
    const { stdout } = await business.system.local('audit', 'export', '--no-payloads');
    expect([stdout.includes('StopSet'), stdout.includes('of-kim')]).toEqual([true, false]);
  });
});

describe('limits', () => {
  test('a sum over targets adds up, and a count takes a batch once', async () => {
    const pay = (cents) => business.bot.propose('pay_each', { payer: order().id, cents });
    const exceeds = (name) => ({ code: 'limit_exceeded', message: expect.stringContaining(name) });
    expect(await pay({ a: 60, b: 40, c: 1 })).toMatchObject(exceeds('batches'));
    expect(await pay({ a: 30, b: 30, c: 30 })).toMatchObject({ status: 'executed' });
    expect(await pay({ a: 6, d: 5 })).toMatchObject(exceeds('batches'));
    expect(await pay({ a: 5, d: 5 })).toMatchObject({ status: 'executed' });
    expect(await pay({ a: 0 })).toMatchObject(exceeds('calls'));
  });

  test('what was spent stays spent through edits, and an undo neither needs the budget nor uses it', async () => {
    const { bot, oncall } = business;
    const paid = order();
    await quickNote(bot, paid);
    const second = await quickNote(bot, paid);
    const undo = await oncall.post(`/v1/proposals/${second.id}/undo?wait=60`, { reason: 'A mistake.' });
    expect(undo).toMatchObject({ status: 'executed' });

    const edited = {
      name: 'edits',
      actions: ['set_note', 'quick_note'],
      per: 'on {{target}}',
      max: 3,
      window: '2h',
    };
    await business.reconfigure((document) => (document.limits = [edited]));
    expect(await quickNote(bot, paid)).toMatchObject({ status: 'executed' });
    expect(await setNote(bot, paid, 'y')).toMatchObject({ code: 'limit_exceeded' });
    await business.reconfigure();
    for (const spelling of [paid, order({}, paid.id.toUpperCase())])
      expect(await quickNote(bot, spelling)).toMatchObject({ code: 'limit_exceeded' });
    expect(await quickNote(bot)).toMatchObject({ status: 'executed' });
  });

  test('each part of a split limit, and a merger of them, counts what was spent before', async () => {
    const { bot, reviewer } = business;
    const paid = order();
    const withLimits = (...limits) => business.reconfigure((document) => (document.limits = limits));
    const on = (name, max, ...actions) => ({ ...NOTES, name, max, actions });
    let keys = 0;
    const note = (action) => bot.propose(action, { order_id: paid.id, note: 'x' }, { key: `part-${keys++}` });
    const exceeded = { code: 'limit_exceeded' };

    await withLimits(on('whole', 9, 'set_note', 'quick_note'));
    await note('quick_note');
    await withLimits(on('slow', 2, 'set_note'), on('quick', 2, 'quick_note'));
    expect(await reviewer.approve(await note('set_note'))).toMatchObject({ status: 'executed' });
    expect(await note('quick_note')).toMatchObject({ status: 'executed' });
    for (const action of ['set_note', 'quick_note']) expect(await note(action)).toMatchObject(exceeded);
    await withLimits(on('merged', 4, 'set_note', 'quick_note'));
    expect(await note('quick_note')).toMatchObject({ status: 'executed' });
    expect(await note('quick_note')).toMatchObject(exceeded);
  });

  test('a ledger of the first release carries on under a new name', async () => {
    const [cwd, target] = [FROZEN_COPY, await startTarget()];
    const read = (name) => readFileSync(join(cwd, name), 'utf8');
    const edit = (from, to) =>
      writeFileSync(join(cwd, 'countersign.yaml'), read('countersign.yaml').replace(from, to));
    const serve = () => startServing(['serve', '--port', '0', '--data', 'data'], { cwd, env: target.env });
    edit('name: refunds', 'name: regrouped, per: all');
    await expect(serve()).rejects.toThrow(/limit refunds was part-spent.*with the limits as they were/);
    edit('name: regrouped, per: all', 'name: upgraded');
    const server = inProcessTopology({ folder: cwd, instances: 1, data: join(cwd, 'data') });
    await server.start(target.env);
    onTestFinished(async () => void (await Promise.all([server.stop(), target.close()])));
    const tokens = JSON.parse(read('expected.json')).throwAwayTokens;
    const [bot, reviewer] = ['bot', 'reviewer'].map((name) =>
      apiClient(() => server.urls()[0], tokens[name]),
    );
    const pay = (cents) =>
      bot.propose('refund', { id: target.add('orders', { refunded_cents: 0 }).id, cents });
    expect(await pay(901)).toMatchObject({ code: 'limit_exceeded' });

    edit('name: upgraded', 'name: paid');
    await server.reload();
    await expect.poll(async () => (await pay(901)).message).toContain('the limit paid');
    expect(await reviewer.approve(await pay(500))).toMatchObject({ status: 'executed' });
    expect(await pay(401)).toMatchObject({ code: 'limit_exceeded' });
  });
});

describe('the default breakers', () => {
  const probe = (agent) => agent.propose('drop_tables', {});
  const scopes = async () => (await business.oncall.stops()).map(({ scope }) => scope);

  test('stop one task, with all that it handed down, and count again only after the resume', async () => {
    const [desk] = await business.system.as('desk-bot');
    const [task, other] = await times(2, () => desk.handOff());
    await times(24, () => probe(other));
    await times(40, async () => probe(await task.handOff()));
    expect(await scopes()).toEqual([{ agent: 'desk-bot', task: task.minted.id }]);
    expect(await quickNote(await task.handOff())).toMatchObject({ status: 'stopped' });
    expect(await quickNote(other)).toMatchObject({ status: 'executed' });

    await business.oncall.resume((await business.oncall.stops())[0]);
    await times(24, () => probe(task));
    expect(await quickNote(task)).toMatchObject({ status: 'executed' });
  });

  test('stop the whole of an agent that mints its own handoffs', async () => {
    const [agent] = await business.system.as('second-bot');
    await times(25, async () => probe(await agent.handOff()));
    expect(await scopes()).toEqual([{ agent: 'second-bot' }]);
  });

  test('stop an action whose target warns in task after task', async () => {
    const [desk] = await business.system.as('desk-bot');
    await times(10, async () => {
      const paid = order();
      paid.onWrite((proceed) => ({ ...proceed(), headers: { warning: '299 - "unusual activity"' } }));
      return quickNote(await desk.handOff(), paid);
    });
    await expect.poll(scopes).toEqual([{ agent: 'desk-bot', action: 'quick_note' }]);
  });

  test('let checks deny as often as they must, also under one key', async () => {
    const paid = order();
    for (const cents of [9000, 9001]) {
      const denied = await times(55, (index) => refund(business.bot, paid, cents, { key: `check-${index}` }));
      expect(new Set(denied.map(({ code }) => code))).toEqual(new Set(['amount_blocked']));
    }
    expect(await scopes()).toEqual([]);
  });
});

describe('an edit of the configuration', () => {
  const redefine = ({ actions }) =>
    (actions.set_note.apply = { ...actions.set_note.apply, body: { note: '' } });
  const expiring =
    (expires) =>
    ({ policy }) =>
      policy.push({ name: 'soon', when: 'has(args.note)', then: 'ask', expires });

  test('that renames a stopped action leaves it stopped, and one that only removes it stops nothing more', async () => {
    const { oncall, bot } = business;
    for (const action of ['quick_note', 'pay_each'])
      await oncall.stop({ action, ...(action === 'quick_note' && { target: 'order/*' }) });
    const without = (name) => (document) => {
      delete document.actions[name];
      document.limits = [];
      document.policy = [{ name: 'all', then: 'allow' }];
      for (const agent of Object.values(document.agents))
        agent.actions = agent.actions.filter((one) => one !== name);
    };
    await business.reconfigure(without('pay_each'));
    expect(await oncall.stops()).toHaveLength(2);
    await business.reconfigure((document) => {
      for (const name of ['pay_each', 'quick_note']) without(name)(document);
      document.actions.jot = document.actions.set_note;
      document.agents['support-bot'].actions.push('jot');
    });
    expect(await bot.propose('jot', { order_id: order().id, note: 'x' })).toMatchObject({
      status: 'stopped',
    });
    expect((await oncall.stops()).at(-1).scope).toEqual({ action: 'jot', target: 'order/*' });
  });

  test('that rewords an action leaves a proposal to run as it was shown', async () => {
    const waiting = await refund(business.bot, order(), 100);
    await business.reconfigure(({ actions }) =>
      Object.assign(actions.refund_order, { description: 'Pays back.', summary: 'Other words' }),
    );
    expect(await business.reviewer.approve(waiting)).toMatchObject({
      status: 'executed',
      summary: expect.stringContaining('Pay 100 cents'),
    });
  });

  test('that changes an action ends its proposals unasked, spares others, and trips no breaker', async () => {
    const { bot, reviewer, oncall } = business;
    const paid = order();
    const waiting = await times(55, (index) => setNote(bot, paid, 'a', { key: `edit-${index}` }));
    const spared = await refund(bot, paid, 100);
    await business.reconfigure(redefine);
    expect(await reviewer.vote(waiting[0])).toMatchObject({ http: 409, proposalStatus: 'stale' });
    for (const proposal of waiting) await bot.until(proposal, 'stale');
    expect(await oncall.read(waiting[0])).toMatchObject({
      votes: [],
      drift: [{ path: 'action.definitionHash' }],
    });
    expect(await bot.read(spared)).toMatchObject({ status: 'pending' });

    const again = await times(55, (index) =>
      setNote(bot, paid, 'a', { key: `edit-${index}`, revises: waiting[index].id }),
    );
    expect(new Set(again.map(({ status }) => status))).toEqual(new Set(['pending']));
    expect(await oncall.stops()).toEqual([]);
  });

  test('that shortens `expires` shows the new deadline, also of a write that was put off', async () => {
    const { bot, reviewer } = business;
    const [pending, limited] = [await setNote(bot, order(), 'a'), order()];
    limited.onWrite(() => ({ status: 429, headers: { 'retry-after': '60' } }));
    const putOff = await setNote(bot, limited, 'a');
    await reviewer.vote(putOff);
    await expect.poll(async () => (await bot.read(putOff)).code, { timeout: 10_000 }).toBe('rate_limited');
    await business.reconfigure(expiring('3m'));
    for (const proposal of [pending, putOff]) {
      const lifeMs = async () =>
        Date.parse((await bot.read(proposal)).expiresAt) - Date.parse(proposal.proposedAt);
      await expect.poll(lifeMs, { timeout: 10_000 }).toBe(180_000);
    }
    expect(await reviewer.approve(pending)).toMatchObject({ status: 'executed' });
  });

  test('that shortens `expires` ends a proposal at the new deadline', async () => {
    const { bot, reviewer } = business;
    const waiting = await setNote(bot, order(), 'a');
    await business.reconfigure(expiring('2s'));
    const { proposedAt, updatedAt } = await bot.until(waiting, 'expired');
    expect(Date.parse(updatedAt) - Date.parse(proposedAt)).toBeGreaterThanOrEqual(2000);
    expect(await reviewer.vote(waiting)).toMatchObject({ http: 409, proposalStatus: 'expired' });
  });

  test('reaches proposals that waited for a vote or for policy while those services were down', async () => {
    const { system, bot, oncall, target } = business;
    const pending = await setNote(bot, order(), 'a');
    await system.topology.stop();
    await system.topology.start(target.env, ['proposer']);
    const unjudged = await bot.post('/v1/proposals', {
      action: 'set_note',
      args: { order_id: order().id, note: 'a' },
      key: 'unjudged',
    });
    await system.restart(() => system.write('countersign.yaml', business.configWith(redefine)));
    for (const proposal of [pending, unjudged]) await bot.until(proposal, 'stale');
    expect((await oncall.events(unjudged)).map(({ signer }) => signer)).toEqual(['proposer', 'policy']);
    expect(await system.verify()).toMatchObject({ ok: true });
  });
});
