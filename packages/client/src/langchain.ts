import { tool, type StructuredTool, type ToolRunnableConfig } from '@langchain/core/tools';
import type { Run } from './run.ts';

/** A run's tools for LangChain's `createAgent` and LangGraph's `ToolNode`. */
export const langChainTools = (run: Run): StructuredTool[] =>
  run.tools.map(({ name, description, parameters, call }) =>
    tool(
      async (args: unknown, { toolCall, metadata, signal }: ToolRunnableConfig) => {
        // A node that is rerun, as after an interrupt, keeps its step.
        const turn = metadata?.langgraph_step as number | undefined;
        return JSON.stringify(await call(args, { callId: toolCall?.id, turn, signal }));
      },
      // LangChain checks the arguments first. Unless it is verbose, the model does not learn what was wrong.
      { name, description, schema: parameters as { type: 'object' }, verboseParsingErrors: true },
    ),
  );
