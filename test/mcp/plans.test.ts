import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { expect, it, onTestFinished } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { runCommand } from '../support/command.ts';
import { latch } from '../support/target.ts';
import { connect, proposalOf, textOf } from './clients.ts';

const PLAN = 'countersign_plan';
const business = useBusiness({
  inProcess: true,
  edit(document) {
    Object.assign(document, { gateway: { plans: true }, breakers: [] });
    document.actions['notes.set'] = structuredClone(document.actions.set_note);
    document.agents['support-bot'].actions.push('notes.set');
    document.policy.push({ name: 'undos', when: 'action.isUndo', then: 'allow' });
  },
});
const open = (kind = 'v2', agent = business.bot, options?) =>
  connect(kind, business.system.url, agent, options);
const refund = ({ id }, amount_cents = 100) => ({
  action: 'refund_order',
  args: { order_id: id, amount_cents },
});
const note = ({ id }, text) => ({ action: 'notes_set', args: { order_id: id, note: text } });
const approve = async ({ id }) => business.reviewer.vote(await business.reviewer.until({ id }, 'pending'));
const stepsOf = ({ content }) => JSON.parse(content[1].text.replace('steps: ', ''));
const refuse = () => ({ status: 400, body: { error: 'no' } });

/** Proposes a plan, approves it, and gives what the call that proposed it was told. */
async function carryOut({ hold }, args, tool = PLAN) {
  const held = await hold(tool, args);
  await approve(held);
  return held.result;
}

it('the tool is listed only if the configuration asks for it and the agent has a write', async () => {
  const planToolOf = async (agent?) =>
    (await (await open('v2', agent)).client.listTools()).tools.find(({ name }) => name === PLAN);
  expect((await planToolOf()).inputSchema.properties.steps.items.properties.action.enum).toEqual([
    'refund_order',
    'set_note',
    'categorise',
    'notes_set',
  ]);
  expect(await planToolOf((await business.system.as('drafting-bot'))[0])).toBeUndefined();
  onTestFinished(() => business.reconfigure());
  await business.reconfigure((document) => delete document.gateway);
  expect(await planToolOf()).toBeUndefined();
  await expect((await open()).call(PLAN, { steps: [refund(business.order())] })).rejects.toThrow(
    'unknown_tool',
  );
});

it('an action may have the name of the tool only while the tool is off', async () => {
  const check = (gateway) => {
    const text = business.configWith((document) => {
      Object.assign(document, { gateway });
      document.actions['countersign.plan'] = document.actions.get_order;
    });
    business.system.write('named.yaml', text);
    return runCommand(['check', '--config', 'named.yaml'], { cwd: business.system.folder });
  };
  expect(await check({})).toMatchObject({ exitCode: 0 });
  const { stdout, stderr } = await check({ plans: true });
  expect(stdout + stderr).toContain("one of the MCP gateway's own tools");
});

it('one vote runs every step, a repeat runs none, and a second plan can be asked for', async () => {
  const [client, order] = [await open('v1'), business.order()];
  const steps = [refund(order), note(order, { $step: 0, path: 'id' })];
  const done = await carryOut(client, { steps });
  expect([done.isError, done.structuredContent.note]).toEqual([undefined, 'Done: every step took effect.']);
  const first = stepsOf(done)[0].result.id;
  expect(order.record).toMatchObject({ refunded_cents: 100, note: first });

  expect(textOf(await client.call(PLAN, { steps }))).toMatch(/Nothing new was run.*countersign_again/);
  expect(order.effects()).toHaveLength(2);

  const second = stepsOf(await carryOut(client, { id: proposalOf(done).id }, 'countersign_again'))[0].result
    .id;
  expect(second).not.toBe(first);
  expect(order.record).toMatchObject({ refunded_cents: 200, note: second });
});

it('a partial plan is an error however it is asked for, and no repeat runs its first step again', async () => {
  const [client, paid, closed] = [await open(), business.order(), business.order()];
  closed.onWrite(refuse);
  const steps = [refund(paid), refund(closed), note(paid, 'Refunded both.')];
  const partial = await carryOut(client, { steps });
  const { id } = proposalOf(partial);
  for (const result of [
    partial,
    await client.call('countersign_wait', { id }),
    await client.call(PLAN, { steps }),
  ]) {
    expect([result.isError, result.structuredContent]).toEqual([true, undefined]);
    expect(proposalOf(result)).toMatchObject({ id, final: true, outcome: 'partial', failedStep: 1 });
    expect(textOf(result)).toContain('Only part of this plan took effect');
    expect(stepsOf(result).map(({ status }) => status)).toEqual(['executed', 'failed', 'skipped']);
  }
  expect(textOf(await client.call('countersign_again', { id }))).toMatch(/^not_executed/);
  expect(paid.effects()).toHaveLength(1);
});

it('a plan that was undone can be tried once more, on purpose', async () => {
  const [client, noted, paid] = [await open(), business.order(), business.order()];
  paid.onWrite(refuse);
  const undone = await carryOut(client, { steps: [note(noted, 'A'), refund(paid)], onFailure: 'undo' });
  expect([undone.isError, noted.record.note]).toEqual([true, '']);
  expect(textOf(undone)).toContain('have been undone');
  expect((await carryOut(client, { id: proposalOf(undone).id }, 'countersign_again')).isError).toBeFalsy();
  expect([noted.record.note, paid.record.refunded_cents]).toEqual(['A', 100]);
});

it('a denied step is named, and arguments that are no plan propose nothing', async () => {
  const [{ call }, order] = [await open(), business.order()];
  for (const [step, code] of [
    [refund(order, 9999), 'amount_blocked'],
    [{ action: 'launch', args: {} }, 'unknown_tool'],
  ]) {
    const denied = await call(PLAN, { steps: [note(order, 'A'), step] });
    expect(proposalOf(denied)).toMatchObject({ status: 'denied', code, failedStep: 1 });
    expect([denied.isError, textOf(denied)]).toEqual([
      true,
      expect.stringContaining('propose the plan without it'),
    ]);
  }
  for (const args of [{}, { steps: [] }, { steps: [note(order, 'A')], on_failure: 'undo' }])
    expect((await call(PLAN, args))._meta).toEqual({ 'countersign/refusal': { code: 'invalid_request' } });
  expect(order.effects()).toEqual([]);
});

it('a plan that waits, runs or is in doubt is an error, and a wait outlasts the doubt', async () => {
  const [first, second, sending] = [business.order(), business.order(), latch()];
  second.onWrite((proceed) => sending.opened.then(() => void proceed()));
  const brief = await open('v2', business.bot, { wait: 0.05 });
  const waiting = await brief.call(PLAN, { steps: [refund(first), note(second, 'B')] });
  expect([waiting.isError, textOf(waiting)]).toEqual([true, expect.stringContaining('No step has run yet')]);
  const { id } = proposalOf(waiting);
  await approve({ id });
  await expect.poll(() => second.writesReceived()).toHaveLength(1);
  const running = await brief.call('countersign_wait', { id });
  expect([running.isError, textOf(running)]).toEqual([true, expect.stringContaining('has not finished')]);

  const { call } = await open();
  const doubting = call(
    'countersign_wait',
    { id },
    { onprogress: ({ message }) => /running/.test(message) && sending.open() },
  );
  const doubt = await doubting;
  expect([doubt.isError, proposalOf(doubt).status]).toEqual([true, 'unknown']);

  const heard = latch();
  const ending = call(
    'countersign_wait',
    { id },
    { onprogress: ({ message }) => /unknown/.test(message) && heard.open() },
  );
  await heard.opened;
  await business.oncall.resolve(stepsOf(doubt)[1], 'done');
  expect(proposalOf(await ending)).toMatchObject({ outcome: 'done' });
});

it('the last call to give up withdraws a plan', async () => {
  const [{ hold }, steps] = [await open(), [refund(business.order()), refund(business.order())]];
  const calls = [new AbortController(), new AbortController()];
  const held = [];
  for (const { signal } of calls) held.push(await hold(PLAN, { steps }, { signal }));
  expect(held[1].id).toBe(held[0].id);
  for (const call of calls) call.abort();
  await business.reviewer.until(held[0], 'cancelled');
});

it('a task ends as its plan does, and one that is cancelled midway is no mere cancellation', async () => {
  const tasks = new TasksClientExtension();
  await open('v2 auto', business.bot, { extensions: [tasks] });
  const propose = async (...steps) => (await tasks.callTool({ name: PLAN, arguments: { steps } })).task;
  const end = ({ taskId }) => tasks.waitFor(taskId, { pollIntervalMs: 25 });
  const [first, second, sending] = [business.order(), business.order(), latch()];

  const withdrawn = await propose(refund(first, 1), refund(second, 1));
  expect(withdrawn.statusMessage).toContain(`/inbox/proposals/${withdrawn.taskId}`);
  await tasks.cancel(withdrawn.taskId);
  expect((await end(withdrawn)).status).toBe('cancelled');

  first.onWrite((proceed) => sending.opened.then(proceed));
  const task = await propose(refund(first), refund(second));
  await approve({ id: task.taskId });
  await expect.poll(() => first.writesReceived()).toHaveLength(1);
  await tasks.cancel(task.taskId);
  sending.open();
  const { status, result } = await end(task);
  expect([status, result.isError, proposalOf(result).outcome]).toEqual(['completed', true, 'partial']);
  expect(second.effects()).toEqual([]);
});
