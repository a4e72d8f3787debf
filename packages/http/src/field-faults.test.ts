import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseInput } from './input.ts';
import { problemOf, refusalForError } from './problem.ts';
import { reasonText } from './proposal-reply.ts';

const schema = z.strictObject({
  reason: reasonText,
  outcome: z.enum(['done', 'none']).optional(),
  scope: z
    .object({ task: z.string().regex(/^h_/, 'must be the id of a handoff'), code: z.string().regex(/^\d+$/) })
    .partial()
    .optional(),
});

function problemFor(body: unknown): object | undefined {
  try {
    parseInput('body', schema, body);
    return undefined;
  } catch (error) {
    return problemOf(refusalForError(error));
  }
}

test.each([
  [{ reason: undefined }, 'reason', 'Fill this in.'],
  [{ reason: '  ' }, 'reason', 'Fill this in.'],
  [{ reason: 'x'.repeat(10_001) }, 'reason', 'Use at most 10,000 characters.'],
  [{ outcome: 'maybe' }, 'outcome', 'Choose one of these.'],
  [{ scope: { task: 'x' } }, 'scope.task', 'This must be the id of a handoff.'],
  [{ scope: { code: 'x' } }, 'scope.code', 'This cannot be used here. Check what you typed.'],
  [{ colour: 'red' }, '', 'This form has a field that is no longer taken. Reload the page.'],
])('a refused body has a plain sentence for the field at fault (%#)', (change, field, message) => {
  expect(problemFor({ reason: 'Why not.', ...change })).toMatchObject({ fields: [{ field, message }] });
});

test('the detail is still for a developer', () => {
  expect(problemFor({})).toMatchObject({ status: 400, detail: 'body.reason: is missing. Add it.' });
});
