import { AGAIN_TOOL, fitsInPlan, planToolFor, toolNamesOf, WAIT_TOOL } from '@countersign/core';
import type { Tool } from '@modelcontextprotocol/server';
import { describeActions } from '../actions.ts';
import type { Exchange } from './exchange.ts';

export const INSTRUCTIONS =
  'Calls to these tools are checked first, and some wait for a person to approve them. ' +
  `A result that says it is waiting has not run: call ${WAIT_TOOL} with its id to learn the outcome. ` +
  'Never report that something was done unless its result says so.';

const waitTool: Tool = {
  name: WAIT_TOOL,
  description: 'Wait for the outcome of an earlier call that has not finished. It starts nothing new.',
  inputSchema: {
    type: 'object',
    required: ['id'],
    properties: { id: { type: 'string', description: 'The proposal id that the earlier call gave.' } },
    additionalProperties: false,
  },
  annotations: { readOnlyHint: true },
};

const againTool: Tool = {
  name: AGAIN_TOOL,
  description:
    'Make an executed write a second time, on purpose. Repeating a call does not do that. Never use this to retry, unless a result says that you may.',
  inputSchema: {
    type: 'object',
    required: ['id'],
    properties: { id: { type: 'string', description: 'The proposal id of the write that has run.' } },
    additionalProperties: false,
  },
  annotations: { readOnlyHint: false, destructiveHint: true },
};

function planTool(steps: readonly string[]): Tool {
  const { name, description, parameters } = planToolFor(steps);
  return {
    name,
    description,
    inputSchema: parameters,
    annotations: { readOnlyHint: false, destructiveHint: true },
  };
}

export const offersPlans = ({ configuration }: Exchange): boolean =>
  configuration.document.gateway.plans === true;

/** That keyword has clients copy an argument into a header, where proxies would log it. */
const withoutHeaderMirrors = (schema: object) =>
  JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === 'x-mcp-header' && typeof value === 'string' ? undefined : value,
  ) as Tool['inputSchema'];

export function toolsOf(exchange: Exchange): Tool[] {
  const { configuration, principal } = exchange;
  // Nothing over MCP can start an action that the agent performs.
  const described = describeActions(configuration, principal.caller).filter(
    ({ performedBy }) => performedBy !== 'agent',
  );
  const actions = described.map(({ name, tool = name, description, effect, args }) => ({
    name: tool,
    description: description || name,
    inputSchema: withoutHeaderMirrors(args),
    annotations: { readOnlyHint: effect === 'read', destructiveHint: effect !== 'read' },
  }));
  const canRepeat = described.some(({ effect, once }) => effect !== 'read' && !once);
  const steps = offersPlans(exchange)
    ? described.filter(fitsInPlan).map(({ name, tool = name }) => tool)
    : [];
  return [
    ...actions,
    waitTool,
    ...(canRepeat ? [againTool] : []),
    ...(steps.length > 0 ? [planTool(steps)] : []),
  ];
}

/** The action that a call names, by the name in the list of tools or by its own. */
export function actionCalled({ configuration: { actions }, principal }: Exchange, called: string): string {
  if (actions.has(called)) return called;
  const toolNames = toolNamesOf([...actions.keys()]);
  return principal.caller.actions.find((name) => toolNames.get(name) === called) ?? called;
}
