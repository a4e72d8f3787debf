import { durationSchema } from '@countersign/core';
import { z } from 'zod';
import { section } from './common.ts';

export const gatewaySchema = section(
  z.strictObject({
    wait: durationSchema
      .default('45s')
      .describe('How long an MCP call is held before it says that it is waiting. Clients give up at 60s.'),
    join_window: durationSchema
      .default('10m')
      .describe('How long an identical MCP write still joins one that was executed or rejected.'),
  }),
  {},
);
