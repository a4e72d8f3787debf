import { hashJson, InputError, isJsonObject, sameJson } from '@countersign/core';
import type { Client, Tool } from '@modelcontextprotocol/client';
import { LastingError } from '../answers.ts';
import type { Answer, Call, Connector, Observation, OpenContext, Send } from '../connector.ts';
import { answerToHoldBack, withSendGuard, type SendGuard } from '../send-guard.ts';
import { findNumbersIn } from '../http/numbers.ts';
import { concealingErrors, writtenSettings } from '../written.ts';
import { shownServer } from './addressing.ts';
import { ToolCall } from './call.ts';
import { accessTo, connectClient } from './client.ts';
import { answerToFailure, rethrowLookUpError } from './failures.ts';
import { observationOf } from './observation.ts';
import type { CallReply } from './reply.ts';
import { answerToReply } from './results.ts';
import { Sessions, type Access } from './sessions.ts';
import type { McpCredential, McpRequest, McpSettings, McpStep } from './schema.ts';
import { hashOf, verbatimHashOf } from './tool-list.ts';

export function openMcp(
  settings: McpSettings,
  context: OpenContext,
): Connector<McpStep, McpRequest, McpCredential> {
  const { folder, timeoutMs } = context;
  // A session's tokens are known only to the keeper that it was started with.
  const serverId = context.name
    ? hashJson([context.name, folder, settings, settings.url ? context.keeper.id : null])
    : Symbol();
  const sessions = Sessions.hold(serverId, (use) => accessTo(settings, context, use));
  const server = shownServer(settings, writtenSettings(settings, context));

  let closing: Promise<void> | undefined;

  /** Hands `work` the tool as it is defined now. */
  async function withTool<Value>(
    name: string,
    access: Access,
    { credential, signal }: Call<McpCredential>,
    work: (tool: Tool | undefined, client: Client) => Value | Promise<Value>,
  ): Promise<Value> {
    if (closing) throw new Error('The connection is closed.');
    const connect = (starting: AbortSignal) =>
      connectClient(settings, credential, { folder, signal: starting, access: sessions.accesses[access] });
    return sessions.withTools({ access, credential, signal, timeoutMs, connect }, (tools, client) =>
      work(
        tools.find((tool) => tool.name === name),
        client,
      ),
    );
  }

  const isAsShown = (tool: Tool | undefined, request: McpRequest): tool is Tool =>
    tool !== undefined &&
    [hashOf, verbatimHashOf].some((hash) => hash(tool) === request.definition_sha256) &&
    sameJson(server, request.server);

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
      if (tool.execution?.taskSupport === 'required')
        throw new LastingError(`The tool "${name}" runs only as a task, which Countersign cannot start.`);
      return {
        request: {
          server,
          tool: name,
          definition_sha256: context.asFirstRelease ? verbatimHashOf(tool) : hashOf(tool),
          arguments: given,
          ...(numbers.length > 0 && { numbers }),
          ...reading,
        },
      };
    },
    observe: (request, call) => withSendGuard(call, (guard) => observe(request, call, guard)),
    // After one time-out, another executor may be recovering this write.
    apply: (request, send) => withSendGuard(send, (guard) => apply(request, send, guard), timeoutMs),
    close: () => (closing ??= sessions.release()),
  };
  return concealingErrors(connector, settings, context);
}
