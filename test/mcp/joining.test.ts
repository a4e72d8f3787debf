import { beforeEach, expect, it } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { run as runProgram } from '../support/program.ts';
import { latch } from '../support/target.ts';
import { approve, connect, proposalOf, textOf } from './clients.ts';

const business = useBusiness({
  inProcess: true,
  edit(document) {
    const { set_note, refund_order } = document.actions;
    set_note.args.properties.note.default = 'seen';
    set_note.args.required = ['order_id'];
    const { observe, diff, undo, ...blind } = set_note;
    document.actions.send_note = { ...blind, effect: 'irreversible', recovery: refund_order.recovery };
    document.actions.refund_once = { ...refund_order, key: '{{ args.order_id }}' };
    document.agents['support-bot'].actions.push('send_note', 'refund_once');
    document.agents['desk-bot'].actions.push('set_note');
    Object.assign(document, { gateway: { wait: '50ms' }, breakers: [] });
  },
});
beforeEach(business.reset);

/** A caller whose calls give the proposal that each became or joined. */
async function caller(agent = business.bot) {
  const { call, finish } = await connect('v2 auto', business.system.url, agent);
  const propose = async (name, args) => proposalOf(await call(name, args));
  return {
    call,
    finish,
    propose,
    note: (order, note, action = 'set_note') => propose(action, { order_id: order.id, note }),
  };
}
const run = (proposal) => approve(business.reviewer, proposal);
const reject = async (proposal) =>
  business.reviewer.reject(await business.reviewer.until(proposal, 'pending'), 'Not this one.');

it('calls are identical once their arguments are normalised', async () => {
  const [{ propose }, { id }] = [await caller(), business.order()];
  const first = await propose('set_note', { order_id: id });
  expect(await propose('set_note', { note: 'seen', order_id: id })).toMatchObject({
    id: first.id,
    replayed: true,
  });
});

it('another agent or another context never joins, but another token for the same context does', async () => {
  const [other, starter] = await business.system.as('second-bot', 'desk-bot');
  const handOff = (task) => starter.handOff({ context: { task } });
  const order = business.order();
  const ids = [];
  for (const agent of [business.bot, other, await handOff(1), await handOff(2), await handOff(2)])
    ids.push((await (await caller(agent)).note(order, 'A')).id);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 2, 3, 3]);
});

it('reads are never joined', async () => {
  const [{ call, finish }, order] = [await caller(), business.order()];
  const read = async () =>
    (await finish(await call('get_order', { order_id: order.id }))).structuredContent.note;
  expect(await read()).toBe('');
  order.change({ note: 'new' });
  expect(await read()).toBe('new');
});

it('a repeat of a rejected write reads the rejection, and asks nobody again', async () => {
  const [{ call, note }, order] = [await caller(), business.order()];
  const first = await note(order, 'A');
  await reject(first);
  const again = await call('set_note', { order_id: order.id, note: 'A' });
  expect(proposalOf(again)).toMatchObject({ id: first.id, status: 'rejected' });
  expect(textOf(again)).toContain('Not this one.');
});

it('a repeat of a cancelled, stale or denied write is a new operation', async () => {
  const [{ note, propose }, order] = [await caller(), business.order({ state: 'draft' })];
  const cancelled = await note(order, 'A');
  await business.bot.post(`/v1/proposals/${cancelled.id}/cancel`);
  const stale = await business.reviewer.until(await note(order, 'A'), 'pending');
  order.change({ note: 'B' });
  expect((await run(stale)).status).toBe('stale');
  expect((await run(await note(order, 'A'))).status).toBe('executed');

  const refund = () => propose('refund_order', { order_id: order.id, amount_cents: 5 });
  expect((await refund()).code).toBe('state_blocked');
  order.change({ state: 'paid' });
  expect((await run(await refund())).status).toBe('executed');
});

it('a repeat joins a write that is running, unknown, or confirmed by an operator', async () => {
  const [{ call, note }, order, answer] = [await caller(), business.order(), latch()];
  order.onWrite((proceed) => answer.opened.then(() => void proceed()));
  const { id } = await note(order, 'A');
  await business.reviewer.vote(await business.reviewer.until({ id }, 'pending'));
  await business.reviewer.until({ id }, 'executing');
  const running = await call('set_note', { order_id: order.id, note: 'A' });
  expect(proposalOf(running)).toMatchObject({ id, outcome: 'unknown' });
  expect(textOf(running)).not.toContain('Nothing has run');

  answer.open();
  await business.reviewer.until({ id }, 'unknown');
  expect(await note(order, 'A')).toMatchObject({ id, status: 'unknown' });
  await business.oncall.resolve({ id }, 'done');
  expect(await note(order, 'A')).toMatchObject({ id, status: 'executed' });
  expect(order.effects()).toHaveLength(1);
});

it('a target that cannot be read does not turn a retry into a second effect', async () => {
  const [{ note }, order] = [await caller(), business.order()];
  const { id } = await run(await note(order, 'A'));
  order.onRead(() => ({ status: 503 }), 10);
  expect(await note(order, 'A')).toMatchObject({ id, status: 'executed' });
});

it('a later holder of the target that wrote nothing leaves ours the latest write', async () => {
  const [{ note }, order] = [await caller(), business.order()];
  const { id } = await run(await note(order, 'A'));
  order.onWrite(() => ({ status: 400 }), 2);
  for (const text of ['B', 'C']) expect((await run(await note(order, text))).status).toBe('failed');
  expect((await note(order, 'A')).id).toBe(id);
});

it('with nothing observed, a repeat joins until another write to its target has had an effect', async () => {
  const [{ note }, order] = [await caller(), business.order()];
  const { id } = await run(await note(order, 'A', 'send_note'));
  expect((await note(order, 'A', 'send_note')).id).toBe(id);
  await run(await note(order, 'B', 'send_note'));
  order.onWrite(() => ({ status: 415 }));
  await run(await note(order, 'C', 'send_note'));
  await run(await note(order, 'A', 'send_note'));
  expect(order.effects().map(({ body }) => body.note)).toEqual(['A', 'B', 'A']);
});

it("a repeat of a call that a reviewer edited gets the edit's outcome and what was changed", async () => {
  const [{ call, note }, order] = [await caller(), business.order()];
  const { id } = await business.reviewer.until(await note(order, 'rude'), 'pending');
  const edited = await business.lead.post(`/v1/proposals/${id}/revise?wait=60`, {
    args: { order_id: order.id, note: 'kind' },
  });
  expect(await note(order, 'rude')).toMatchObject({ id, supersededBy: edited.id, final: false });
  await run(edited);
  const again = await call('set_note', { order_id: order.id, note: 'rude' });
  expect(proposalOf(again)).toMatchObject({ id, outcome: 'done' });
  expect(textOf(again)).toContain('[{"path":"args.note","before":"rude","after":"kind"}]');
  expect(await note(order, 'kind')).toMatchObject({ outcome: 'done', replayed: true });
  expect(order.effects()).toHaveLength(1);
});

it('a reviewer cannot bring back an ended write without a key, which its agent may have made anew', async () => {
  const [{ note }, order] = [await caller(), business.order()];
  const edit = ({ id }) =>
    business.lead.post(`/v1/proposals/${id}/revise?wait=60`, { args: { order_id: order.id, note: 'B' } });
  const cancelled = async (proposal) => {
    await business.reviewer.until(proposal, 'pending');
    return business.bot.post(`/v1/proposals/${proposal.id}/cancel`);
  };
  const ended = await cancelled(await note(order, 'A'));
  await run(await note(order, 'A'));
  expect(await edit(ended)).toMatchObject({ http: 409, code: 'not_editable' });
  const keyed = await cancelled(await business.setNote(business.bot, order, 'C'));
  expect(await edit(keyed)).toMatchObject({ status: 'pending' });
});

it('under a derived key, a call can be made again after no effect, and never again after one', async () => {
  const [{ call, propose }, order] = [await caller(), business.order()];
  const refund = (amount_cents) => propose('refund_once', { order_id: order.id, amount_cents });
  const cancel = ({ id }) => business.bot.post(`/v1/proposals/${id}/cancel`);
  await cancel(await refund(100));

  const other = await refund(200);
  const conflict = await call('refund_once', { order_id: order.id, amount_cents: 100 });
  expect(conflict._meta['countersign/refusal']).toEqual({ code: 'key_conflict' });
  expect((await cancel(other)).status).toBe('cancelled');

  const [second, twin] = await Promise.all([refund(100), refund(100)]);
  expect(twin.id).toBe(second.id);
  await run(second);
  order.change({ state: 'shipped' });
  expect(await refund(100)).toMatchObject({ id: second.id, status: 'executed' });
  expect(order.effects()).toHaveLength(1);
});

it('a repeat names the earlier write, and a second one is made only on purpose, once for each asking', async () => {
  const [{ call, note, propose }, order] = [await caller(), business.order()];
  const waiting = await note(order, 'A');
  const early = await call('countersign_again', { id: waiting.id });
  expect(early._meta['countersign/refusal']).toEqual({ code: 'not_executed' });
  const { id } = await run(waiting);
  expect(textOf(await call('set_note', { order_id: order.id, note: 'A' }))).toMatch(
    new RegExp(
      `Nothing new was run: this repeats proposal ${id}.* call countersign_again with {"id":"${id}"}`,
    ),
  );
  const second = await run(await propose('countersign_again', { id }));
  expect(await propose('countersign_again', { id })).toMatchObject({ id: second.id, replayed: true });
  expect(await note(order, 'A')).toMatchObject({ id: second.id, replayed: true });
  expect(order.effects()).toHaveLength(2);
});

it('past the join window a rejected or executed write is asked afresh, and an open one is still joined', async () => {
  await business.reconfigure((document) => (document.gateway.join_window = '1ms'));
  const [{ note }, order] = [await caller(), business.order()];
  await reject(await note(order, 'A'));
  const open = await business.reviewer.until(await note(order, 'A'), 'pending');
  expect((await note(order, 'A')).id).toBe(open.id);
  await run(open);
  await run(await note(order, 'A'));
  expect(order.effects()).toHaveLength(2);
});

it('a wait that is too long, or an action named like the wait tool, does not load', async () => {
  const config = business.configWith((document) => {
    document.gateway.wait = '6m';
    document.actions.countersign_wait = document.actions.get_order;
  });
  business.system.write('faulty.yaml', config);
  const { stderr } = await runProgram(['check', '--config', 'faulty.yaml'], { cwd: business.system.folder });
  expect(stderr).toMatch(/gateway\.wait: may be at most 5m[^]*actions\.countersign_wait: is the name of/);
});
