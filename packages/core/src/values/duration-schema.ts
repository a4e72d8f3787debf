// The index leaves this out, so that a command which needs no schema does not load zod.
import * as z from 'zod';
import { ADVICE, adviceOnDuration, DURATION } from './duration.ts';

export const durationSchema = z
  .string({ error: (issue) => (issue.input === undefined ? undefined : `must be a duration: ${ADVICE}`) })
  .regex(DURATION, { error: ({ input = '' }) => `must be a duration: ${adviceOnDuration(input)}` });
