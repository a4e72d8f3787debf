import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { tokensOf } from '../manual/pages.ts';
import { deploy } from '../support/deployment.ts';
import { startVendor, VENDORS } from './vendors.ts';

const SECRET = 'a-Secret_with.signs~';
const NEXT = '/inbox/history?q=refund';
const DANA = { email: 'Dana@Example.com', isVerified: true, hd: 'example.com', groups: ['choir'] };
const GROUP_AT = { Okta: 'Payments', 'Entra ID': 'Payments', Cognito: 'payments', Keycloak: 'payments' };

let provider, system;
beforeAll(async () => {
  provider = await startVendor();
  system = await deploy({ config: 'version: 1', env: { OIDC_CLIENT_SECRET: SECRET }, inProcess: true });
});
afterAll(async () => {
  provider?.close();
  await system?.close();
});

function recipeFor(vendor) {
  const tokens = tokensOf('docs/guides/sign-in.md', 'heading', 'code');
  const recipe = tokens[tokens.findIndex(({ text }) => text === vendor) + 1];
  return { version: 1, ...parse(recipe.text) };
}

function load(document) {
  system.write('recipe.yaml', stringify(document));
  return loadConfiguration(join(system.folder, 'recipe.yaml'));
}

/** Serves the manual's recipe, with only the issuer's host replaced, and then `settings` and `more`. */
async function serve(vendor, settings?, more?) {
  const document = { ...recipeFor(vendor), ...more };
  const { oidc } = document.sign_in;
  const path = new URL(oidc.issuer).pathname.replace(/\/$/, '');
  Object.assign(provider, { vendor: VENDORS[vendor], client: { path, id: oidc.client_id, secret: SECRET } });
  Object.assign(oidc, { issuer: provider.origin + path }, settings);
  // A provider's metadata is kept for each configuration, so no two cases may share one.
  await system.reconfigure(stringify({ ...document, roles: [`case-${crypto.randomUUID()}`] }));
}

const textOf = (html) =>
  html.replace(/<[^>]*>/g, '').replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

/** Follows redirects as a browser does. Returns the page that it ends on, and what was logged meanwhile. */
async function signIn(account, query = {}) {
  provider.account = { ...DANA, ...account };
  const [cookies, loggedBefore] = [new Map(), system.logs().length];
  let url = new URL(`/inbox/sign-in/oidc?${new URLSearchParams({ next: NEXT, ...query })}`, system.url);
  for (;;) {
    const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') };
    const reply = await fetch(url, { headers, redirect: 'manual' });
    for (const cookie of reply.headers.getSetCookie()) cookies.set(...cookie.split(';')[0].split('='));
    const html = await reply.text();
    if (!reply.headers.has('location')) {
      const [, roles, name] = /title="Roles: ([^"]*)">(.*?)<\/span>/.exec(html) ?? [];
      const hasSession = [...cookies].some(([cookie, value]) => cookie.includes('session') && value);
      const [at, log] = [url.pathname + url.search, system.logs().slice(loggedBefore)];
      return { status: reply.status, at, html, log, hasSession, roles, name: name && textOf(name) };
    }
    url = new URL(reply.headers.get('location'), url);
  }
}

async function expectRefusal(account, cause) {
  const { html, log, hasSession, status } = await signIn(account);
  expect({ hasSession, isFailure: status >= 400 }).toEqual({ hasSession: false, isFailure: true });
  const [forPerson, forOperator] = textOf(html).split('Details for an operator');
  expect(forOperator).toMatch(cause);
  expect(log.replace(/[`\\]/g, '')).toMatch(cause);
  expect(forPerson).not.toMatch(/`|\w_\w/);
  expect(html).toContain(`href="/inbox/sign-in/oidc?next=${encodeURIComponent(NEXT)}"`);
  expect(html + log).not.toContain(SECRET);
  return forPerson;
}

describe.each(Object.keys(VENDORS))("the manual's recipe for %s", (vendor) => {
  const member = { groups: ['choir', GROUP_AT[vendor] ?? 'none'] };
  const signedIn = { at: NEXT, name: 'dana@example.com', roles: 'approver, finance' };
  beforeAll(() => serve(vendor));

  test('loads as it is printed', async () => {
    expect((await load(recipeFor(vendor))).document.sign_in.oidc.issuer).toMatch(/^https:/);
  });

  test('signs a member in under their address, with their roles', async () => {
    expect(await signIn(member)).toMatchObject(signedIn);
  });

  test('asks for another account in words that the vendor takes', async () => {
    expect(await signIn(member, { account: 'other' })).toMatchObject(signedIn);
  });

  test('refuses an address that is not verified', async () => {
    await expectRefusal({ ...member, isVerified: false }, /"Dana@Example.com" is not verified/);
  });

  test('refuses someone without a role, and says so', async () => {
    const said = await expectRefusal({ email: 'guest@example.com', groups: [] }, /not under people/);
    expect(said).toContain('guest@example.com has no role in Countersign');
  });
});

describe('Google', () => {
  test('a personal account under a listed address is refused, and so is one of another domain', async () => {
    await serve('Google');
    await expectRefusal({ hd: undefined }, /no hd.*hosted_domains/);
    await expectRefusal({ hd: 'example.org' }, /"example.org", is not under hosted_domains/);
  });

  test('the recipe does not load without its domains', async () => {
    const document = recipeFor('Google');
    delete document.sign_in.oidc.hosted_domains;
    await expect(load(document)).rejects.toThrow('Add `hosted_domains');
  });
});

describe('Entra ID', () => {
  const crowd = Array.from({ length: 201 }, (_, index) => `group-${index}`);
  const byGroups = { groups_claim: 'groups', groups: { 'group-7': ['finance'] } };

  test('without its optional claim, the refusal names the claim and does not blame the address', async () => {
    await serve('Entra ID');
    const said = await expectRefusal({ isVerified: undefined, groups: ['Payments'] }, /xms_edov.*name_claim/);
    expect(said).not.toContain('verified');
  });

  test('groups give roles, until there are too many to send', async () => {
    await serve('Entra ID', byGroups);
    expect(await signIn({ securityGroups: crowd.slice(0, 200) })).toMatchObject({ roles: 'finance' });
    await expectRefusal({ securityGroups: crowd }, /overage.*app roles/);
  });

  test('a listed person with too many groups has only their own roles, and the log says why', async () => {
    await serve('Entra ID', byGroups, { people: { 'dana@example.com': { roles: ['operator'] } } });
    const log = expect.stringContaining('overage');
    expect(await signIn({ securityGroups: crowd })).toMatchObject({ roles: 'operator', log });
  });

  test('a person can be named by their object id', async () => {
    await serve('Entra ID', { name_claim: 'oid' });
    const name = 'aaaaaaaa-0000-1111-2222-bbbbbbbbbbbb';
    expect(await signIn({ isVerified: undefined, groups: ['Payments'] })).toMatchObject({ name });
  });
});

describe('a refusal names its cause', () => {
  const member = { groups: ['payments'] };

  test.each([
    [
      'a group without its slash',
      'Keycloak',
      { groups: { payments: ['finance'] } },
      /writes them as "\/payments"/,
    ],
    [
      'the wrong claim for groups',
      'Cognito',
      { groups_claim: 'groups' },
      /no groups in groups.*groups_claim/,
    ],
    ['a scope that is not offered', 'Cognito', { scopes: ['groups'] }, /invalid_scope.*scopes/],
    ['the wrong way to send the secret', 'Okta', { client_auth: 'post' }, /AADSTS7000215.*client_auth/],
    ['the wrong client, over Basic', 'Okta', { client_id: 'other' }, /invalid_client.*client_id/],
    ['a secret that is not set', 'Okta', { client_secret: '${UNSET}' }, /UNSET is not set/],
  ])('%s', async (_, vendor, settings, cause) => {
    await serve(vendor, settings);
    await expectRefusal(member, cause);
  });

  test('an issuer that is mistyped, or does not answer', async () => {
    await serve('Keycloak', { issuer: `${provider.origin}/realms/stuff` });
    await expectRefusal(member, /HTTP 404.*issuer/);
    const gone = await startVendor();
    gone.close();
    await serve('Keycloak', { issuer: gone.origin });
    await expectRefusal(member, /ECONNREFUSED.*can reach the provider/);
  });

  test('a person whom the provider has not assigned', async () => {
    await serve('Okta');
    await expectRefusal({ isUnassigned: true }, /access_denied.*assigned/);
  });
});

test('the secret goes by Basic to a provider that lists only that', async () => {
  await serve('Keycloak');
  const only = ['client_secret_basic'];
  provider.vendor = { ...VENDORS.Keycloak, lists: only, accepts: only };
  expect(await signIn({ groups: ['payments'] })).toMatchObject({ at: NEXT, hasSession: true });
});

test.each(['https://example.org/inbox', '//example.org', '/inbox/../v1/stops', '/inbox/sign-in/oidc'])(
  'a sign-in does not lead to %s',
  async (next) => {
    await serve('Keycloak');
    expect(await signIn({ groups: ['payments'] }, { next })).toMatchObject({
      at: '/inbox',
      hasSession: true,
    });
  },
);
