import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { seriousFaults } from './accessibility.ts';
import { press, reviewOf, sees, useBrowser } from './browser.ts';

export function oidcSuite() {
  const server = createServer();
  const issuer = () => `http://127.0.0.1:${server.address().port}`;
  /** Who types their password when the provider next asks. */
  let account;
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  const shop = useBusiness({
    inProcess: true,
    edit(document) {
      document.people = { 'lead@example.com': { roles: ['auditor'] } };
      document.agents['second-bot'].owner = 'lead@example.com';
      document.actions.refund_order.recovery.owner = 'operator';
      // The test target's write token stands in for the client secret, since every process is given it.
      const client = { issuer: issuer(), client_id: 'inbox', client_secret: '${WRITE_TOKEN}' };
      document.sign_in = { oidc: { ...client, groups: { payments: ['finance'] } } };
      for (const name of ['reviewer', 'lead', 'oncall']) document.agents[name] = { actions: [], targets: [] };
    },
  });
  const { stranger } = useBrowser(() => shop.system);
  beforeAll(() => {
    const redirect = `${shop.system.url}/inbox/sign-in/callback`;
    const provider = new Provider(issuer(), {
      clients: [
        { client_id: 'inbox', client_secret: shop.target.env.WRITE_TOKEN, redirect_uris: [redirect] },
      ],
      claims: { email: ['email', 'email_verified'], profile: ['groups'] },
      features: { devInteractions: { enabled: false } },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, email_verified: true, groups: ['payments', 'choir'], ...JSON.parse(sub) }),
      }),
    });
    const serve = provider.callback();
    server.on('request', async (request, response) => {
      if (!request.url.startsWith('/interaction/')) return serve(request, response);
      const accountId = JSON.stringify(account);
      const grant = new provider.Grant({ accountId, clientId: 'inbox' });
      grant.addOIDCScope('openid email profile');
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      await provider.interactionFinished(request, response, result);
    });
  });
  afterAll(() => void server.close());

  async function signIn(claims, path = '/inbox') {
    account = claims;
    const page = await stranger();
    await page.goto(shop.system.url + path);
    await page.getByText('Sign in with').click();
    return page;
  }

  async function listed(name) {
    const { items } = JSON.parse((await shop.system.local('token', 'list', '--json')).stdout);
    return items.filter((item) => item.name === name);
  }

  test('a group gives a role, and the vote records the canonical id and the groups that count', async () => {
    const proposal = await shop.refund(shop.bot, shop.order(), 100);
    await press(await signIn({ email: 'Clerk@Example.com' }, reviewOf(proposal)), 'Approve');
    expect(await shop.bot.outcome(proposal)).toMatchObject({ status: 'executed' });
    const [auditor] = await shop.system.as('lead@example.com');
    const vote = (await auditor.events(proposal)).find(({ type }) => type === 'VoteCast');
    expect(vote.data.voter).toMatchObject({ name: 'clerk@example.com', groups: ['payments'] });
  });

  test('an owner cannot approve for their agent under another spelling', async () => {
    const [owned] = await shop.system.as('second-bot');
    const proposal = await shop.refund(owned, shop.order(), 100);
    await sees(await signIn({ email: 'LEAD@example.com' }, reviewOf(proposal)), 'you own the agent');
  });

  test('an unverified address is no identity, and a person without a role gets no session', async () => {
    await sees(await signIn({ email: 'lead@example.com', email_verified: false }), 'has not verified');
    await sees(await signIn({ email: 'guest@example.com', groups: ['choir'] }), 'has no role');
  });

  test('an address with an apostrophe signs in and votes', async () => {
    const proposal = await shop.refund(shop.bot, shop.order(), 100);
    await press(await signIn({ email: "Pat.O'Brien@example.com" }, reviewOf(proposal)), 'Approve');
    expect(await shop.bot.outcome(proposal)).toMatchObject({ status: 'executed' });
    expect(await listed("pat.o'brien@example.com")).toHaveLength(1);
  });

  test("`token revoke` ends a listed sign-in by the provider's spelling, and refuses an id that never existed", async () => {
    const page = await signIn({ email: 'Leaver@Example.com' });
    await sees(page, 'Sign out');
    const [{ id }] = await listed('leaver@example.com');
    const revoke = (what) => shop.system.local('token', 'revoke', what);
    expect(await revoke('session_0123456789ab')).toMatchObject({ exitCode: 1 });
    expect((await revoke('Leaver@Example.com')).stdout).toContain(id);
    await sees(page, 'Sign in with');
  });

  test('an account with no role can choose another, and still ends on its proposal', async () => {
    const proposal = await shop.refund(shop.bot, shop.order(), 100);
    const page = await signIn({ email: 'guest@example.com', groups: ['choir'] }, reviewOf(proposal));
    await sees(page, 'guest@example.com has no role');
    await page.getByText('Details for an operator').click();
    expect(await seriousFaults(page)).toEqual([]);
    account = { email: 'clerk@example.com' };
    // The provider remembers the first account, so only asking for another one helps.
    const refusedAt = page.url();
    await page.getByText('Sign in with').click();
    await page.waitForURL(({ href }) => href !== refusedAt);
    await sees(page, 'guest@example.com has no role');
    await page.getByRole('link', { name: 'Use another account' }).click();
    await page.waitForURL(shop.system.url + reviewOf(proposal));
    await sees(page, 'clerk@example.com');
  });

  /** Begins a sign-in with the page's cookies, and returns the provider's address without going there. */
  async function begin(page, next) {
    const url = `${shop.system.url}/inbox/sign-in/oidc?${new URLSearchParams({ next })}`;
    return (await page.request.get(url, { maxRedirects: 0 })).headers().location;
  }

  test('two sign-ins under way in one browser each end on their own page', async () => {
    account = { email: 'twice@example.com' };
    const page = await stranger();
    const begun = { '/inbox/stops': '', '/inbox/history': '' };
    for (const next of Object.keys(begun)) begun[next] = await begin(page, next);
    for (const [next, atProvider] of Object.entries(begun)) {
      await page.goto(atProvider);
      expect(page.url()).toBe(shop.system.url + next);
    }
    expect((await listed('twice@example.com')).map(({ state }) => state)).toEqual(['ended', 'active']);
  });

  test('abandoned sign-ins do not pile up in cookies, and a forgotten one can be begun again', async () => {
    account = { email: 'clerk@example.com' };
    const page = await stranger();
    await page.goto(`${shop.system.url}/inbox/stops`);
    const oldest = await begin(page, '/inbox/stops');
    for (let count = 0; count < 8; count++) await begin(page, `/inbox/history?q=${'%41'.repeat(300)}`);
    const cookies = await page.context().cookies();
    expect(cookies.map(({ name, value }) => name + value).join('').length).toBeLessThan(4200);
    await page.goto(oldest);
    await sees(page, 'That sign-in is already over');
    await page.getByText('Sign in with').click();
    await page.waitForURL(`${shop.system.url}/inbox/stops`);
  });
}
