import { expect, test } from 'vitest';
import { UNKNOWN_CAUSES } from './unknown-causes.ts';

test.each([UNKNOWN_CAUSES.agentSilent, UNKNOWN_CAUSES.agentUnsure])(
  'for $code, a model is not told to report, since it has no tool for that',
  ({ message }) => {
    expect(message).toContain('may have taken effect');
    expect(message).not.toMatch(/report/i);
  },
);
