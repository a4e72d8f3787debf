import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Tool } from '@modelcontextprotocol/client';
import type { Departure } from '../departure.ts';
import { NO_TIMEOUT_MS } from './client.ts';
import { readCallReply, type CallReply } from './reply.ts';
import { unseal } from './sealed-replies.ts';
import { withTicket } from './tickets.ts';
import type { McpRequest } from './type.ts';

const MAX_ROUNDS = 100;
const ROUND_PAUSE_MS = 250;

/** One call of a tool. A server may pause it, and each further round then carries the state that it gave. */
export class ToolCall {
  isResumed = false;

  constructor(
    private readonly request: McpRequest,
    private readonly departure: Departure,
  ) {}

  async make(client: Client, tool: Tool): Promise<CallReply> {
    let reply = await this.round(client, tool);
    for (let rounds = 1; reply.kind === 'paused' && rounds < MAX_ROUNDS; rounds++) {
      this.isResumed = true;
      await sleep(ROUND_PAUSE_MS, undefined, { signal: this.departure.signal });
      reply = await this.round(client, tool, { requestState: reply.requestState });
    }
    return reply;
  }

  private async round(client: Client, { name, inputSchema }: Tool, state?: object): Promise<CallReply> {
    const { request, departure } = this;
    // Given a definition, the SDK never repeats the call. Without an output schema it never disowns a success.
    const options = {
      signal: departure.signal,
      timeout: NO_TIMEOUT_MS,
      toolDefinition: { name, inputSchema },
    };
    const sealed = await withTicket({ leave: departure.leave, numbers: request.numbers }, (headers) =>
      client.callTool({ name, arguments: request.arguments, ...state }, { headers, ...options }),
    );
    return readCallReply(unseal(sealed));
  }
}
