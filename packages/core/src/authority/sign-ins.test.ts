import { expect, test } from 'vitest';
import { signIn } from './sign-ins.ts';
import { showsCredential } from './tokens.ts';

const signIns = { unusedLinks: [{ linkHash: 'good', expiresAtMs: 100 }], sessions: [] };

function outcome(linkHash: string | null, nowMs: number, hasAccess: boolean) {
  const data = { sessionId: 'session_1', name: 'ann', groups: [], linkHash };
  const decision = signIn(signIns, data, { nowMs, hasAccess });
  return decision.ok ? 'signed in' : decision.reason.message;
}

test('a link works until it expires', () => {
  expect(outcome('good', 99, true)).toBe('signed in');
  expect(outcome('good', 100, true)).toContain('has expired');
});

test('nobody without access signs in, by any way', () => {
  expect(outcome('good', 0, false)).toContain('ann no longer has access');
  expect(outcome(null, 0, false)).toContain('ann no longer has access');
});

test('a guessed link does not show who has access', () => {
  expect(outcome('guess', 0, false)).toBe(outcome('guess', 0, true));
  expect(outcome('guess', 0, true)).toContain('This link has been used');
});

test('a session or a handoff shows in its start, and in what was done with it', () => {
  const shown = [
    { sessionId: 'id' },
    { handoffId: 'id' },
    { tokenIds: ['own', 'id'] },
    { voter: { tokenId: 'id' } },
  ];
  for (const data of shown) {
    expect(showsCredential({ data }, 'id')).toBe(true);
    expect(showsCredential({ data }, 'other')).toBe(false);
  }
});
