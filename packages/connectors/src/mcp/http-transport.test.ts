import { expect, test } from 'vitest';
import { connect } from '../connection.fixture.ts';
import { answering, shopThat } from '../http/shop.fixture.ts';
import { ReplyAccount, ReplyMemory } from '../reply-memory.ts';

/** A connection to a server whose one tool gives this list. */
async function toolThatGives(items) {
  const results = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'shop', version: '1' },
    },
    'tools/list': { tools: [{ name: 'list', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [], structuredContent: { items } },
  };
  const shop = await shopThat((response, request) => {
    if (request.method !== 'POST') return answering(405)(response);
    const { id, method } = JSON.parse(shop.received.at(-1).body);
    if (id === undefined) return answering(202)(response);
    const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'No.' } };
    return answering(200, JSON.stringify({ jsonrpc: '2.0', id, ...reply }))(response);
  });
  return connect('mcp', { url: shop.url });
}

test('a reply with too many values fails a look-up, and leaves a write unknown', async () => {
  const tool = await toolThatGives(Array(270_000).fill(0));
  await expect(tool.observe({ tool: 'list' })).rejects.toThrow('holds more than 262,144 values');
  expect(await tool.write({ tool: 'list' })).toMatchObject({ outcome: 'unknown' });
});

test('a large result waits for room, and then comes whole', async () => {
  const memory = new ReplyMemory({ small: 1000, share: 1e6, reserved: 1e6, round: 2e6 });
  const [first, second] = [new ReplyAccount('a', memory), new ReplyAccount('a', memory)];
  const tool = await toolThatGives(['x'.repeat(200_000)]);
  const expected = await tool.read({ tool: 'list' }, {}, { room: first });
  const reading = tool.read({ tool: 'list' }, {}, { room: second });
  await expect.poll(() => second.hasWaited, { interval: 5 }).toBe(true);
  first.release();
  expect([expected.outcome, await reading]).toEqual(['done', expected]);
});
