import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Tool } from '@modelcontextprotocol/client';
import type { Send } from '../connector.ts';
import { takeRoom, weightOfBytes } from '../reply-room.ts';
import type { SendGuard } from '../send-guard.ts';
import { readCallReply, type CallReply } from './reply.ts';
import { unseal } from './sealed-replies.ts';
import { withCallOptions } from './call-options.ts';
import type { McpRequest } from './schema.ts';
import { NO_TIMEOUT_MS } from './tool-list.ts';

const MAX_ROUNDS = 100;
const ROUND_PAUSE_MS = 250;

/** One call of a tool. A server may pause it, and each further round then carries the state that it gave. */
export class ToolCall {
  isResumed = false;

  constructor(
    private readonly request: McpRequest,
    private readonly guard: SendGuard,
    private readonly send: Pick<Send, 'room' | 'writes'>,
  ) {}

  async make(client: Client, tool: Tool): Promise<CallReply> {
    let reply = await this.round(client, tool);
    for (let rounds = 1; reply.kind === 'paused' && rounds < MAX_ROUNDS; rounds++) {
      this.isResumed = true;
      await sleep(ROUND_PAUSE_MS, undefined, { signal: this.guard.signal });
      reply = await this.round(client, tool, { requestState: reply.requestState });
    }
    return reply;
  }

  private async round(client: Client, { name, inputSchema }: Tool, state?: object): Promise<CallReply> {
    const { request, guard } = this;
    const { room, writes } = this.send;
    // With `toolDefinition` the SDK never repeats the call. We omit the output schema, so that it cannot turn a
    // success into an error.
    const options = {
      signal: guard.signal,
      timeout: NO_TIMEOUT_MS,
      toolDefinition: { name, inputSchema },
    };
    const bytes = await withCallOptions(
      { beginSending: guard.beginSending, numbers: request.numbers, room: writes ? undefined : room },
      (headers) => client.callTool({ name, arguments: request.arguments, ...state }, { headers, ...options }),
    ).then(unseal);
    await takeRoom({ room, signal: guard.signal }, weightOfBytes(bytes));
    return readCallReply(bytes);
  }
}
