import { durationSchema } from '@countersign/core/duration-schema';
import * as z from 'zod';
import { section } from './common.ts';

export const gatewaySchema = section(
  z.strictObject({
    wait: durationSchema
      .default('45s')
      .describe(
        'The longest that an MCP call is held before it says that it is waiting. Most clients give up at 60s.',
      ),
    plans: z
      .boolean()
      .optional()
      .describe('Gives MCP clients a tool with which a model proposes several writes as one plan.'),
    join_window: durationSchema
      .optional()
      .describe(
        'How long a write without a key still joins an identical one that was executed or rejected. By default 10m, or 24h if that one had to wait.',
      ),
  }),
  {},
);
