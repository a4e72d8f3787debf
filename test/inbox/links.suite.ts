import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { runCommand } from '../support/command.ts';
import { seriousFaults } from './accessibility.ts';
import { follow, linkFor, press, reviewOf, sees, useBrowser } from './browser.ts';

export function linksSuite() {
  const shop = useBusiness({ inProcess: true });
  beforeEach(() => shop.system.reset());
  const { stranger } = useBrowser(() => shop.system);

  async function signedIn(name, path) {
    const page = await stranger();
    await page.goto(shop.system.url + path);
    await follow(page, await shop.system.signInLink(name));
    const [session] = await page.context().cookies();
    const headers = { cookie: `${session.name}=${session.value}` };
    const read = async () => (await fetch(`${shop.system.url}/v1/stops`, { headers })).status;
    return { page, session, headers, read };
  }

  test('a link leads to COUNTERSIGN_PUBLIC_URL, and expires', async () => {
    const [page, { folder, url }] = [await stranger(), shop.system];
    const { stdout } = await runCommand(['sign-in', 'reviewer', '--ttl', '1ms'], {
      cwd: folder,
      env: { COUNTERSIGN_PUBLIC_URL: url },
    });
    expect(new URL(stdout).origin).toBe(url);
    await page.goto(stdout.trim());
    await press(page, 'Continue as reviewer');
    await sees(page, 'has expired');
  });

  test('a cookie alone decides nothing, and signing out ends the session but keeps its vote', async () => {
    const proposal = await shop.refund(shop.bot, shop.order(), 4500);
    const { page, session, headers, read } = await signedIn('reviewer', reviewOf(proposal));
    expect(session).toMatchObject({ httpOnly: true, sameSite: 'Lax' });
    const path = `/v1/proposals/${proposal.id}/approve`;
    expect(await shop.system.withToken().post(path, { digest: proposal.digest }, headers)).toMatchObject({
      http: 403,
    });
    await press(page, 'Approve');
    await sees(page, 'It waits for others.');
    expect(await read()).toBe(200);
    await press(page, 'Sign out');
    await sees(page, 'countersign sign-in NAME');
    expect(await read()).toBe(401);
    expect(await shop.lead.approve(proposal)).toMatchObject({ status: 'executed' });
  });

  test('revoking a person by name ends their sessions', async () => {
    const { read } = await signedIn('oncall', '/inbox');
    expect(await read()).toBe(200);
    await shop.system.local('token', 'revoke', 'oncall');
    expect(await read()).toBe(401);
  });

  test('a link for someone since removed says so', async () => {
    await shop.reconfigure((document) => (document.people["o'leaver"] = { roles: ['auditor'] }));
    const page = await stranger();
    await page.goto(await linkFor(shop.system, "o'leaver"));
    await shop.reconfigure();
    await press(page, "Continue as o'leaver");
    await sees(page, "o'leaver no longer has access");
    expect(await page.context().cookies()).toEqual([]);
  });

  test('a damaged link is explained in plain words, and the page that was asked for is kept', async () => {
    const page = await stranger();
    await page.goto(`${shop.system.url}/inbox/stops`);
    const link = await linkFor(shop.system, 'reviewer');
    for (const damaged of [link.replace('reviewer', 'two%20words'), link.replace(/\?.*/, '')]) {
      await page.goto(damaged);
      await sees(page, 'This link is incomplete. Copy all of it');
    }
    await page.goto(link.replace(/#.*/, ''));
    await press(page, 'Continue as reviewer');
    await sees(page, 'This link is incomplete. Copy all of it');
    await follow(page, link);
    expect(page.url()).toBe(`${shop.system.url}/inbox/stops`);
  });

  test("signing in over someone else's sign-in ends theirs, but a link that fails does not", async () => {
    const { page, read } = await signedIn('reviewer', '/inbox');
    const link = await linkFor(shop.system, 'lead');
    await page.goto(`${link}wrong`);
    await sees(page, 'Continuing signs reviewer out');
    await press(page, 'Continue as lead');
    await sees(page, 'This link has been used');
    expect(await seriousFaults(page)).toEqual([]);
    expect(await read()).toBe(200);
    await follow(page, link);
    expect(await read()).toBe(401);
  });

  test('the sign-in page knows who is signed in, and sends them on to the page that they asked for', async () => {
    const { page } = await signedIn('reviewer', '/inbox');
    await page.goto(`${shop.system.url}/inbox/sign-in`);
    await sees(page, 'You are signed in as reviewer');
    await page.goto(`${shop.system.url}/inbox/sign-in?next=/inbox/stops`);
    expect(page.url()).toBe(`${shop.system.url}/inbox/stops`);
  });
}
