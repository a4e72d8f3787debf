import { AGAIN_TOOL, parseDurationMs, PLAN_TOOL, toolNamesOf, WAIT_TOOL } from '@countersign/core';
import { faultIf, lookUp, type Fault } from '../faults.ts';
import type { Document } from '../schema/document.ts';

const MAX_WAIT = '5m';

const actionsListedAs = (tool: string, actions: Document['actions']): string[] =>
  [...toolNamesOf(Object.keys(actions))].flatMap(([name, listed]) => (listed === tool ? name : []));

export const validateGateway = ({ gateway, actions }: Document): Fault[] => [
  ...faultIf(
    parseDurationMs(gateway.wait) > parseDurationMs(MAX_WAIT),
    ['gateway', 'wait'],
    `may be at most ${MAX_WAIT}. An agent can wait again as often as it likes.`,
  ),
  ...[WAIT_TOOL, AGAIN_TOOL, ...(gateway.plans ? actionsListedAs(PLAN_TOOL, actions) : [])].flatMap((name) =>
    faultIf(
      lookUp(actions, name),
      ['actions', name],
      "is the name of one of the MCP gateway's own tools. Rename the action.",
    ),
  ),
];
