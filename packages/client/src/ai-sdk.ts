import { jsonSchema, tool, type Tool } from 'ai';
import type { Run } from './run.ts';
import type { ToolResult } from './tool-result.ts';

/** A run's tools for `generateText`, `streamText` and the agents of the Vercel AI SDK. */
export const aiSdkTools = (run: Run): Record<string, Tool<unknown, ToolResult>> =>
  Object.fromEntries(
    run.tools.map(({ name, description, parameters, call }) => [
      name,
      tool<unknown, ToolResult>({
        description,
        inputSchema: jsonSchema(parameters),
        execute: (args, { toolCallId, messages, abortSignal }) =>
          call(args, { callId: toolCallId, turn: messages.length, signal: abortSignal }),
      }),
    ]),
  );
