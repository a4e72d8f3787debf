import { hashJson, InputError, isJsonObject, sameJson } from '@countersign/core';
import type { CallToolResult, Client, Tool } from '@modelcontextprotocol/client';
import type { Answer, Call, Connector, OpenContext, Send } from '../connector.ts';
import { currentTools, NO_TIMEOUT_MS } from './client.ts';
import { answerToFailure, answerToResult, asErrorResult, observedIn } from './results.ts';
import { Sessions, type Access } from './sessions.ts';
import type { McpCredential, McpRequest, McpSettings, McpStep } from './type.ts';

/** Icons and `_meta` are left out: they say nothing of what a tool does, and may differ by request. */
const hashOf = ({ name, title, description, inputSchema, outputSchema, annotations }: Tool): string =>
  hashJson({ name, title, description, inputSchema, outputSchema, annotations });

function callTool(
  client: Client,
  tool: Tool,
  request: McpRequest,
  signal: AbortSignal,
): Promise<CallToolResult> {
  // Given a definition, the SDK never repeats the call. Without an output schema it never disowns a success.
  const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema };
  return client
    .callTool(
      { name: tool.name, arguments: request.arguments },
      { signal, timeout: NO_TIMEOUT_MS, toolDefinition },
    )
    .catch(asErrorResult);
}

export function openMcp(
  settings: McpSettings,
  { folder, timeoutMs }: OpenContext,
): Connector<McpStep, McpRequest, McpCredential> {
  const sessions = new Sessions(settings, folder);
  const { command, args, cwd, env, url, headers } = settings;
  const server = JSON.parse(
    JSON.stringify({ command, args, cwd, env, url, headers }),
  ) as McpRequest['server'];

  /**
   * Hands `work` the tool as it is defined now. Listing has no effect and shows whether the session lives,
   * so if that fails it is tried once more, on a new session. `work` is never repeated.
   */
  async function withTool<Result>(
    name: string,
    access: Access,
    call: Call<McpCredential>,
    work: (tool: Tool | undefined, client: Client) => Result | Promise<Result>,
  ): Promise<Result> {
    const progress = { listing: false };
    const attempt = () =>
      sessions.use(access, call, async (client) => {
        progress.listing = true;
        const tools = await currentTools(client, call.signal);
        progress.listing = false;
        return work(
          tools.find((tool) => tool.name === name),
          client,
        );
      });
    return attempt().catch((error: unknown) => {
      if (!progress.listing || call.signal.aborted) throw error;
      return attempt();
    });
  }

  const isAsShown = (tool: Tool | undefined, request: McpRequest): tool is Tool =>
    tool !== undefined && hashOf(tool) === request.definition_sha256 && sameJson(server, request.server);

  async function apply(request: McpRequest, send: Send<McpCredential>): Promise<Answer> {
    const { writes, signal } = send;
    const sendByMs = performance.now() + timeoutMs;
    const progress = { sent: false, writes };
    try {
      return await withTool<Answer>(request.tool, writes ? 'write' : 'read', send, async (tool, client) => {
        if (!isAsShown(tool, request)) {
          return { outcome: 'stale', message: "The tool's definition changed after it was checked." };
        }
        // By now another executor may be recovering this write.
        if (performance.now() > sendByMs)
          return answerToFailure('The server was too slow to start.', progress);
        progress.sent = true;
        return answerToResult(await callTool(client, tool, request, signal), request, writes);
      });
    } catch (error) {
      return answerToFailure(error, progress);
    }
  }

  return {
    async prepare({ tool: name, arguments: template = {}, ...patterns }, context) {
      const given = context.render.value(template);
      if (!isJsonObject(given)) throw new InputError('The arguments of a tool must be a map.');
      const tool = await withTool(name, 'read', context, (found) => found);
      if (tool === undefined)
        throw new Error(`The MCP server lists no tool "${name}" to the read credential.`);
      return {
        request: { server, tool: name, definition_sha256: hashOf(tool), arguments: given, ...patterns },
      };
    },
    async observe(request, call) {
      const result = await withTool(request.tool, 'read', call, (tool, client) =>
        isAsShown(tool, request) ? callTool(client, tool, request, call.signal) : undefined,
      );
      if (result === undefined)
        throw new Error(`The definition of the tool ${request.tool} has just changed.`);
      return { value: observedIn(result, request) };
    },
    apply,
    close: () => sessions.close(),
  };
}
