// A stdio MCP server with the habits of real ones. It keeps its page in memory, lists one tool that breaks the
// protocol, and orders a list anew each time. With `serial`, it works on one request at a time.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const text = { type: 'string' };
const say = (words, isError) => ({ content: [{ type: 'text', text: words }], isError });
const required = ['url', 'tab'];
const tool = (name, properties = {}, more = {}) => ({
  name,
  inputSchema: { type: 'object', properties },
  ...more,
});
const reads = { annotations: { readOnlyHint: true } };
let page = 'blank';

const pages = () => [
  [
    { name: 'page.open', inputSchema: { type: 'object', properties: { url: text, tab: text }, required } },
    { name: 'either', description: null, inputSchema: { anyOf: [{ properties: { id: text } }] } },
    null,
  ],
  [
    tool('save', { name: text }),
    tool('hang', { id: text }),
    tool('show', {}, reads),
    tool('dump', {}, reads),
  ],
];

const CALLS = {
  'page.open': ({ url }) => say((page = url)),
  either: () => say('Done.'),
  save: ({ name }) => (existsSync(name) ? say('Saved.') : say('No such folder.', true)),
  show: () => say(page),
  dump: () => say('x'.repeat(200_000)),
  async hang({ id }) {
    while (!existsSync(id)) await sleep(20);
    return say('Done.');
  },
};

function resultOf({ method, params = {} }) {
  if (method === 'tools/call') return CALLS[params.name](params.arguments);
  if (method === 'initialize')
    return {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'odd', version: '1' },
    };
  if (params.cursor === '') return { tools: pages()[1], nextCursor: null };
  required.reverse();
  return { tools: pages()[0], nextCursor: '' };
}

async function answer(message) {
  if (message.id !== undefined)
    console.log(JSON.stringify({ result: await resultOf(message), jsonrpc: '2.0', id: message.id }));
}

const lines = createInterface({ input: process.stdin }).on('close', () => process.exit());
for await (const line of lines) {
  const answering = answer(JSON.parse(line));
  if (process.argv[2] === 'serial') await answering;
}
