import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface ToolCall {
  readonly name: string;
  /** Text is for a tool that takes no JSON, such as Codex's `apply_patch`. */
  readonly input: object | string;
}

/** How one vendor's API carries tool calls. Replies are lists of server-sent events. */
export interface ModelApi {
  readonly turnPath: RegExp;
  call(calls: readonly (ToolCall & { id: string })[]): object[];
  say(text: string): object[];
  /** What the program tells the model about the call with this id. */
  resultOf(request, id: string): string;
}

/** A model on loopback that holds each request until the script says what to answer. */
export async function startModel(api: ModelApi) {
  const requests = new EventEmitter();
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.method === 'POST' && api.turnPath.test(request.url!))
      requests.emit('turn', { request: JSON.parse(body), response });
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const nextTurn = async () => (await once(requests, 'turn'))[0];
  let turn = nextTurn();
  let callCount = 0;

  async function answer(events: { type?: string }[]) {
    const { response } = await turn;
    turn = nextTurn();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  }

  /** Asks for several calls in one turn, and resolves with what the model reads about each. */
  async function callTogether(...calls: ToolCall[]) {
    const numbered = calls.map((call) => ({ id: `call_${++callCount}`, ...call }));
    await answer(api.call(numbered));
    const { request } = await turn;
    return numbered.map(({ id }) => api.resultOf(request, id));
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    callTogether,
    call: async (call: ToolCall) => (await callTogether(call))[0],
    /** Asks for a call whose result will never come. */
    begin: (call: ToolCall) => answer(api.call([{ id: `call_${++callCount}`, ...call }])),
    say: (words: string) => answer(api.say(words)),
  };
}
