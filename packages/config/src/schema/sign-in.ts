import { z } from 'zod';

export const signInSchema = z.strictObject({}).optional();
