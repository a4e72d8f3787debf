import { z } from 'zod';

export const gatewaySchema = z.strictObject({}).optional();
