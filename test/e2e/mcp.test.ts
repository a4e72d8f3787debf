import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { expect, it } from 'vitest';
import { approve, connect, proposalOf } from '../mcp/clients.ts';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({ inProcess: true, instances: 2 });
const instance = (index) => business.system.topology.urls()[index % 2];

it('two instances that get the same MCP retry make one operation, also when it must be a new one', async () => {
  const clients = await Promise.all(
    ['v1', 'v2', 'v2 auto', 'v1'].map((kind, index) => connect(kind, instance(index), business.bot)),
  );
  const order = business.order();
  for (const round of [1, 2, 3]) {
    const held = await Promise.all(
      clients.map(({ hold }) => hold('set_note', { order_id: order.id, note: 'A' })),
    );
    expect(new Set(held.map(({ id }) => id)).size).toBe(1);
    await approve(business.reviewer, held[0]);
    for (const [index, { result }] of held.entries())
      expect(proposalOf(await clients[index].finish(await result)).status).toBe('executed');
    expect(order.effects()).toHaveLength(2 * round - 1);
    await business.reviewer.approve(await business.setNote(business.bot, order, 'B'));
  }
});

it("a cancellation that reaches another instance withdraws that client's call, and no other's", async () => {
  const [mine, theirs] = [
    await connect('v1', instance(0), business.bot),
    await connect('v1', instance(0), business.bot),
  ];
  const hold = (client) => client.hold('set_note', { order_id: business.order().id, note: 'A' });
  const [cancelled, kept] = [await hold(mine), await hold(theirs)];
  await fetch(`${instance(1)}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${business.bot.token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'mcp-session-id': mine.client.transport.sessionId,
    },
    body: JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } }),
  });
  await business.reviewer.until(cancelled, 'cancelled');
  await approve(business.reviewer, kept);
  expect(proposalOf(await theirs.finish(await kept.result)).status).toBe('executed');
});

it('a task that one instance made is followed on the other', async () => {
  const [maker, follower] = [new TasksClientExtension(), new TasksClientExtension()];
  await connect('v2 auto', instance(0), business.bot, { extensions: [maker] });
  await connect('v2 auto', instance(1), business.bot, { extensions: [follower] });
  const { task } = await maker.callTool({
    name: 'set_note',
    arguments: { order_id: business.order().id, note: 'A' },
  });
  await approve(business.reviewer, { id: task.taskId });
  const { result } = await follower.waitFor(task.taskId, { pollIntervalMs: 25 });
  expect(result.structuredContent.note).toBe('A');
});
