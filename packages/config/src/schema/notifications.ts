import { z } from 'zod';

export const notificationsSchema = z.strictObject({}).optional();
