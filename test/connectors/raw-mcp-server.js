// An MCP server with no SDK, so that it can answer with any bytes. As a program it speaks over stdio.
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const TOOLS = [{ name: 'say', inputSchema: { type: 'object' } }];

/** `say` answers with `results`, one for each round and one character to a byte, or else with the call itself. */
export function replyTo(text) {
  const { id, method, params } = JSON.parse(text);
  let result = JSON.stringify({ tools: TOOLS });
  if (method === 'initialize') {
    const serverInfo = { name: 'raw', version: '1' };
    result = JSON.stringify({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo });
  }
  if (method === 'tools/call')
    result =
      params.arguments.results?.[params.requestState ?? 0] ??
      JSON.stringify({ content: [{ type: 'text', text }] });
  return Buffer.from(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`, 'latin1');
}

if (process.argv[1] === import.meta.filename) {
  writeFileSync('started', `${process.pid} ${process.env.SITE}`);
  createInterface({ input: process.stdin }).on('line', async (line) => {
    const message = JSON.parse(line);
    if (message.id === undefined) return;
    appendFileSync('methods', `${message.method}\n`);
    while (existsSync(`hold-${message.method.replace('/', '-')}`)) await sleep(10);
    process.stdout.write(Buffer.concat([Buffer.from('A stray line.\n'), replyTo(line), Buffer.from('\r\n')]));
  });
  // Like many servers, it can outlive its input.
  if (existsSync('linger')) setTimeout(() => undefined, 60_000);
}
