import type { Document, OidcSettings } from '@countersign/config';
import { expect, test } from 'vitest';
import { needsUserInfo, personIn, type ProviderClaims } from './oidc-claims.ts';

const email = 'ann@example.com';
const GOOGLE = 'https://accounts.google.com';

const settingsWith = (more?: Partial<OidcSettings>) =>
  ({ name_claim: 'email', groups_claim: 'groups', groups: { pay: ['approver'] }, ...more }) as OidcSettings;

/** The name that a member of `pay` gets, or else the cause for an operator. */
function outcome(idToken: ProviderClaims, userInfo: ProviderClaims = {}, more?: Partial<OidcSettings>) {
  const oidc = settingsWith(more);
  const document = { people: {}, agents: { bot: {} }, sign_in: { oidc } } as unknown as Document;
  const person = personIn({ idToken: { groups: ['pay'], ...idToken }, userInfo }, oidc, document);
  return person.ok ? person.value.name : person.reason.cause;
}

test.each([
  [{ email_verified: true }],
  [{ email_verified: 'true' }],
  [{ xms_edov: true }],
  [{ xms_edov: '1' }],
])('%j vouches for an address', (claims) => {
  expect(outcome({ email, ...claims })).toBe(email);
});

test.each([
  [{ email_verified: false }],
  [{ email_verified: 'false' }],
  [{ email_verified: [true] }],
  [{ xms_edov: '0' }],
  [{ email_verified: false, xms_edov: true }],
])('%j does not, whatever the other source says', (claims) => {
  const verified = { email, email_verified: true };
  expect(outcome({ email, ...claims }, verified)).toContain('is not verified');
  expect(outcome(verified, { email, ...claims })).toContain('is not verified');
});

test("one source cannot vouch for the other's address", () => {
  expect(outcome({ email: 'boss@example.com' }, { email, email_verified: true })).toBe(email);
  expect(outcome({ email }, { email_verified: true })).toContain('no `email_verified`');
  expect(outcome({ email_verified: true }, { email })).toContain('no `email_verified`');
});

test("Google's word for an address counts only within a listed domain", () => {
  const token = { iss: GOOGLE, email, email_verified: true };
  const listed = { hosted_domains: ['example.com'] };
  expect(outcome({ ...token, hd: 'example.com' }, {}, listed)).toBe(email);
  expect(outcome(token, { hd: 'example.com' }, listed)).toContain('no `hd`');
  expect(outcome({ ...token, hd: 'example.com' })).toContain('not under `hosted_domains`');
  expect(outcome({ ...token, sub: '1' }, {}, { name_claim: 'sub' })).toBe('1');
});

test('`gmail.com` admits Gmail addresses, and no other personal account', () => {
  const [token, gmail] = [{ iss: GOOGLE, email_verified: true }, { hosted_domains: ['gmail.com'] }];
  expect(outcome({ ...token, email: 'Ann@Gmail.com' }, {}, gmail)).toBe('ann@gmail.com');
  expect(outcome({ ...token, email }, {}, gmail)).toContain('no `hd`');
  expect(outcome({ ...token, email: 'ann@gmail.com' }, {}, { hosted_domains: ['example.com'] })).toContain(
    'not under',
  );
});

test("a missing claim, a name with spaces and an agent's name each have their own cause", () => {
  const byStaffId = { name_claim: 'staff_id' };
  expect(outcome({}, {}, byStaffId)).toContain('sent no `staff_id`');
  expect(outcome({ staff_id: 'Ann Lee' }, {}, byStaffId)).toContain('"Ann Lee"');
  expect(outcome({ staff_id: 'BOT' }, {}, byStaffId)).toContain('name of an agent');
});

test('userinfo is asked only for what the token lacks and the settings use', () => {
  const verified = { email, email_verified: true };
  expect(needsUserInfo({ ...verified, groups: [] }, settingsWith())).toBe(false);
  expect(needsUserInfo({ ...verified, hasgroups: true }, settingsWith())).toBe(false);
  expect(needsUserInfo(verified, settingsWith({ groups: {} }))).toBe(false);
  expect(needsUserInfo(verified, settingsWith())).toBe(true);
  expect(needsUserInfo({ email, groups: [] }, settingsWith())).toBe(true);
});
