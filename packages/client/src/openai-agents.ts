import { tool, type Tool } from '@openai/agents';
import type { Run } from './run.ts';

/** The SDK's type for a schema that it passes on unchanged. The schema itself may well be stricter. */
interface LooseSchema {
  type: 'object';
  properties: Record<string, never>;
  required: string[];
  additionalProperties: true;
}

/** A run's tools for an `Agent` of the OpenAI Agents SDK. */
export function openAiAgentsTools(run: Run): Tool[] {
  const tools = run.tools.map(({ name, description, parameters, call }) =>
    tool({
      name,
      description,
      parameters: parameters as unknown as LooseSchema,
      // Strict mode would make every optional argument required.
      strict: false,
      execute: (args, context, details) =>
        call(args, {
          callId: details?.toolCall?.callId,
          turn: context?.usage.requests,
          signal: details?.signal,
        }),
    }),
  );
  const clash = tools.find(({ name }, index) => tools.findIndex((other) => other.name === name) < index);
  if (clash) throw new TypeError(`The SDK rewrites punctuation, so two actions are named ${clash.name}.`);
  return tools;
}
