import * as z from 'zod';

const MAX_EXCERPT_LENGTH = 4000;

export const environmentSchema = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/, 'A variable name has only letters, digits and underscores.'),
  z.string(),
);

/** The end of a program's output. Lines stay whole, since half a secret would not be recognised and removed. */
export function lastLines(output: string): string {
  if (output.length <= MAX_EXCERPT_LENGTH) return output;
  const lineEnd = output.indexOf('\n', output.length - MAX_EXCERPT_LENGTH);
  return lineEnd === -1 ? '' : output.slice(lineEnd + 1);
}
