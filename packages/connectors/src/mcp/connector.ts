import { hashJson, InputError, isJsonObject, sameJson } from '@countersign/core';
import type { Client, Tool } from '@modelcontextprotocol/client';
import { LastingError } from '../answers.ts';
import type { Answer, Call, Connector, Observation, OpenContext, Send } from '../connector.ts';
import { answerToHoldBack, withSendGuard, type SendGuard } from '../send-guard.ts';
import { findNumbersIn } from '../http/numbers.ts';
import { concealingErrors, writtenSettings } from '../written.ts';
import { shownServer } from './addressing.ts';
import { ToolCall } from './call.ts';
import { currentTools } from './client.ts';
import { answerToFailure, isFromServer, rethrowLookUpError } from './failures.ts';
import { observationOf } from './observation.ts';
import type { CallReply } from './reply.ts';
import { answerToReply } from './results.ts';
import { Sessions, type Access } from './sessions.ts';
import type { McpCredential, McpRequest, McpSettings, McpStep } from './schema.ts';

/** Icons and `_meta` are left out: they say nothing of what a tool does, and may differ by request. */
const hashOf = ({ name, title, description, inputSchema, outputSchema, annotations }: Tool): string =>
  hashJson({ name, title, description, inputSchema, outputSchema, annotations });

export function openMcp(
  settings: McpSettings,
  context: OpenContext,
): Connector<McpStep, McpRequest, McpCredential> {
  const sessions = new Sessions(settings, context.folder);
  const server = shownServer(settings, writtenSettings(settings, context));

  /**
   * Hands `work` the tool as it is defined now. Listing has no effect and shows whether the session lives,
   * so if that fails it is tried once more, on a new session. `work` is never repeated.
   */
  async function withTool<Value>(
    name: string,
    access: Access,
    call: Call<McpCredential>,
    work: (tool: Tool | undefined, client: Client) => Value | Promise<Value>,
  ): Promise<Value> {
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
      if (!progress.listing || call.signal.aborted || isFromServer(error)) throw error;
      return attempt();
    });
  }

  const isAsShown = (tool: Tool | undefined, request: McpRequest): tool is Tool =>
    tool !== undefined && hashOf(tool) === request.definition_sha256 && sameJson(server, request.server);

  /** Undefined if the tool is no longer as it was shown. */
  const callAsShown = (
    request: McpRequest,
    toolCall: ToolCall,
    access: Access,
    call: Call<McpCredential>,
  ): Promise<CallReply | undefined> =>
    withTool(request.tool, access, call, (tool, client) =>
      isAsShown(tool, request) ? toolCall.make(client, tool) : undefined,
    );

  async function observe(
    request: McpRequest,
    call: Call<McpCredential>,
    guard: SendGuard,
  ): Promise<Observation> {
    const toolCall = new ToolCall(request, guard, { room: call.room, writes: false });
    const reply = await callAsShown(request, toolCall, 'read', call).catch(rethrowLookUpError);
    if (reply === undefined) throw new Error(`The definition of the tool ${request.tool} has just changed.`);
    return observationOf(reply, request);
  }

  async function apply(
    request: McpRequest,
    { writes, credential, room }: Send<McpCredential>,
    guard: SendGuard,
  ): Promise<Answer> {
    const toolCall = new ToolCall(request, guard, { room, writes });
    try {
      const call = { credential, signal: guard.signal };
      const reply = await callAsShown(request, toolCall, writes ? 'write' : 'read', call);
      if (reply === undefined)
        return { outcome: 'stale', message: "The tool's definition changed after it was checked." };
      return answerToReply(reply, { request, writes, isResumed: toolCall.isResumed });
    } catch (error) {
      if (guard.isHeldBack()) return answerToHoldBack();
      return answerToFailure(error, {
        writes,
        hasBegunSending: guard.hasBegunSending(),
        isResumed: toolCall.isResumed,
      });
    }
  }

  const connector: Connector<McpStep, McpRequest, McpCredential> = {
    async prepare({ tool: name, arguments: template = {}, numbers: fields = [], ...reading }, call) {
      const given = call.render.value(template);
      if (!isJsonObject(given)) throw new InputError('The arguments of a tool must be a map.');
      const made = Object.values(call.observations).flat();
      const numbers = findNumbersIn(
        given,
        fields,
        made.flatMap((observation) => observation.longNumbers ?? []),
      );
      const tool = await withTool(name, 'read', call, (found) => found).catch(rethrowLookUpError);
      if (tool === undefined)
        throw new LastingError(`The MCP server lists no tool "${name}" to the read credential.`);
      return {
        request: {
          server,
          tool: name,
          definition_sha256: hashOf(tool),
          arguments: given,
          ...(numbers.length > 0 && { numbers }),
          ...reading,
        },
      };
    },
    observe: (request, call) => withSendGuard(call, (guard) => observe(request, call, guard)),
    // After one time-out, another executor may be recovering this write.
    apply: (request, send) => withSendGuard(send, (guard) => apply(request, send, guard), context.timeoutMs),
    close: () => sessions.close(),
  };
  return concealingErrors(connector, settings, context);
}
