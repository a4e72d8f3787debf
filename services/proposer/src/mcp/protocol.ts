import {
  createMcpHandler,
  isInputRequiredResult,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { callTool } from './call.ts';
import type { Exchange } from './exchange.ts';
import { taskStoreOf } from './tasks.ts';
import { actionCalled, INSTRUCTIONS, toolsOf } from './tools.ts';

/** Handlers are set directly, since the SDK's own would refuse bad arguments without a record. */
function serverFor(exchange: Exchange, era: 'legacy' | 'modern'): McpServer {
  const mcp = new McpServer(
    { name: 'countersign', version: '1' },
    {
      instructions: INSTRUCTIONS,
      cacheHints: { 'tools/list': { ttlMs: 0, cacheScope: 'private' } },
      extensions: era === 'modern' ? [new TasksExtension(taskStoreOf(exchange))] : [],
      logger: {},
    },
  );
  const { server } = mcp;
  server.registerCapabilities({ tools: { listChanged: false } });
  server.setRequestHandler('tools/list', ({ params }) => {
    if (params?.cursor !== undefined)
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        'The list has one page, so it takes no cursor.',
      );
    return { tools: toolsOf(exchange) };
  });
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const answer = await callTool(exchange, actionCalled(exchange, params.name), context);
    return isInputRequiredResult(answer) ? answer : server.projectCallToolResult(answer, undefined);
  });
  return mcp;
}

/** Answers one message, in whichever revision of the protocol it is written. */
export const respond = (exchange: Exchange, request: Request, parsedBody: unknown): Promise<Response> =>
  createMcpHandler(({ era }) => serverFor(exchange, era), { logger: {} }).fetch(request, { parsedBody });
