import { parseDurationMs, WAIT_TOOL } from '@countersign/core';
import { faultIf, lookUp, type Fault } from './faults.ts';
import type { Document } from './schema/document.ts';

const MAX_WAIT = '5m';

export const reviewGateway = ({ gateway, actions }: Document): Fault[] => [
  ...faultIf(
    parseDurationMs(gateway.wait) > parseDurationMs(MAX_WAIT),
    ['gateway', 'wait'],
    `may be at most ${MAX_WAIT}. An agent can wait again as often as it likes.`,
  ),
  ...faultIf(
    lookUp(actions, WAIT_TOOL),
    ['actions', WAIT_TOOL],
    "is the name of the MCP gateway's own tool. Rename the action.",
  ),
];
