#!/usr/bin/env node
import { createProgram, explain } from './program.ts';

// A reader such as `head` may leave early, which is no fault of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await createProgram().parseAsync();
} catch (error) {
  const explanation = explain(error);
  if (explanation === undefined) throw error;
  process.stderr.write(explanation, () => process.exit(1));
}
