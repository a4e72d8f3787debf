import { AGAIN_TOOL, parseDurationMs, WAIT_TOOL } from '@countersign/core';
import { faultIf, lookUp, type Fault } from '../faults.ts';
import type { Document } from '../schema/document.ts';

const MAX_WAIT = '5m';

export const validateGateway = ({ gateway, actions }: Document): Fault[] => [
  ...faultIf(
    parseDurationMs(gateway.wait) > parseDurationMs(MAX_WAIT),
    ['gateway', 'wait'],
    `may be at most ${MAX_WAIT}. An agent can wait again as often as it likes.`,
  ),
  ...[WAIT_TOOL, AGAIN_TOOL].flatMap((tool) =>
    faultIf(
      lookUp(actions, tool),
      ['actions', tool],
      "is the name of one of the MCP gateway's own tools. Rename the action.",
    ),
  ),
];
