import { expect, test } from 'vitest';
import { personName } from '../schema/common.ts';
import { documentSchema } from '../schema/document.ts';
import { validateSignIn } from './sign-in.ts';

function faultsOf(settings: object): string[] {
  const oidc = { issuer: 'https://login.example.com', client_id: 'c', client_secret: '${S}', ...settings };
  return validateSignIn(documentSchema.parse({ version: 1, sign_in: { oidc } })).map(({ path }) =>
    path.join('.'),
  );
}

test.each(['https://accounts.google.com', 'https://Accounts.Google.com/.well-known/openid-configuration'])(
  '%s needs hosted domains, unless people are named by their subject',
  (issuer) => {
    expect(faultsOf({ issuer })).toEqual(['sign_in.oidc.issuer']);
    expect(faultsOf({ issuer, hosted_domains: ['example.com'] })).toEqual([]);
    expect(faultsOf({ issuer, name_claim: 'sub' })).toEqual([]);
  },
);

test.each(['common', 'organizations', 'consumers'])("Entra ID's shared tenant %s is refused", (tenant) => {
  expect(faultsOf({ issuer: `https://login.microsoftonline.com/${tenant}/v2.0` })).toEqual([
    'sign_in.oidc.issuer',
  ]);
});

test('a claim that can be edited cannot name a person', () => {
  for (const claim of ['preferred_username', 'name', 'nickname', 'upn'])
    expect(faultsOf({ name_claim: claim })).toEqual(['sign_in.oidc.name_claim']);
  for (const claim of ['email', 'sub', 'oid', 'staff_id'])
    expect(faultsOf({ name_claim: claim })).toEqual([]);
});

test.each(["o'brien@example.com", "o'brien", 'r&d=ops@example.com', '_ann@example.com', 'auth0|5f', 'zoë'])(
  '%s can be a name',
  (name) => expect(personName.safeParse(name).success).toBe(true),
);

test.each([
  '',
  'ann lee',
  '-ann@example.com',
  '__proto__',
  'a/b',
  '<b>@example.com',
  'ann\n',
  'a'.repeat(256),
])('%j cannot', (name) => expect(personName.safeParse(name).success).toBe(false));
