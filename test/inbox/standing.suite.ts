import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { deploy } from '../support/deployment.ts';
import { ruleIn } from '../support/standing.ts';
import { seriousFaults } from './accessibility.ts';
import { follow, press, reviewOf, sees, useBrowser } from './browser.ts';

const STARTER = readFileSync(
  new URL('../../examples/coding-agent/countersign.yaml', import.meta.url),
  'utf8',
);

function refunds() {
  const shop = useBusiness({
    inProcess: true,
    edit: (document) => (ruleIn(document, 'refunds').standing = { max: '8h' }),
  });
  const { open } = useBrowser(() => shop.system);

  test('the form says what it will cover, and the page shows its uses and ends it', async () => {
    const first = await shop.refund(shop.bot, shop.order(), 100);
    const page = await open('reviewer', reviewOf(first));
    await page.locator('#standing-toggle').click();
    await sees(
      page,
      `For 1 hour and up to 20 times, support-bot will not have to ask for refund_order on ${first.target}, with any arguments.`,
    );
    await page.getByText('Other targets, or a condition').click();
    await page.locator('#standing-for').selectOption('15m');
    await page.locator('#standing-uses').fill('3');
    await page.locator('#standing-targets').fill('order/*');
    await page.locator('#standing-when').fill('args.cents < 500');
    await sees(page, 'For 15 minutes and up to 3 times');
    await sees(page, 'any target that matches order/*, and no other. That goes only if args.cents < 500.');
    await press(page, 'Allow this and the same again');
    await sees(page, 'there is no argument "cents"');
    expect(await seriousFaults(page)).toEqual([]);
    await page.locator('#standing-when').fill('args.amount_cents < 500');
    await press(page, 'Allow this and the same again');
    await sees(page, 'reviewer also allowed, for 15 minutes, up to 3 times');

    const second = await shop.refund(shop.bot, shop.order(), 200);
    await open('reviewer', reviewOf(second));
    await sees(page, `reviewer had given the standing approval standing_${first.id}`);
    await sees(page, `by the standing approval standing_${first.id}`);
    await page.getByRole('link', { name: 'Standing 1' }).click();
    await sees(page, '1 so far, 2 left');
    await sees(page, 'Pay 200 cents back');
    expect(await seriousFaults(page)).toEqual([]);
    await press(page, 'End now');
    await sees(page, 'No standing approval is active');
  });

  test('Approve gives none, whatever terms are typed', async () => {
    const order = shop.order();
    const page = await open('reviewer', reviewOf(await shop.refund(shop.bot, order, 100)));
    await page.locator('#standing-toggle').click();
    await page.locator('#standing-uses').fill('many');
    await press(page, 'Approve');
    await sees(page, 'Took effect');
    expect((await shop.refund(shop.bot, order, 100)).status).toBe('pending');
  });
}

function starter() {
  let system;
  beforeAll(async () => void (system = await deploy({ config: STARTER, inProcess: true })));
  afterAll(() => system?.close());
  const { open, stranger } = useBrowser(() => system);

  async function session(name) {
    const [claude] = await system.as('claude-code');
    const agent = await claude.handOff({ context: { session: name, project: '/shop' } });
    const propose = (action, args) =>
      agent.propose(action, { call: randomBytes(4).toString('hex'), ...args });
    return {
      run: (command, more?) =>
        propose('run_command', { command, cwd: '/shop', place: 'project', project_paths: [], ...more }),
      edit: (...files) =>
        propose('edit_files', {
          files: files.map((file) => ({
            path: '/shop/a.ts',
            place: 'project',
            version: null,
            before: 'a',
            after: 'b',
            ...file,
          })),
        }),
    };
  }

  const statusesOf = async (proposing) => (await Promise.all(proposing)).map(({ status }) => status);

  test('one press allows this same command for the session, and no other command, folder or session', async () => {
    const [one, other] = [await session('one'), await session('other')];
    const page = await open('developer', reviewOf(await one.run('npm test')));
    await press(page, 'Allow this same command for this task');
    await sees(page, 'developer also allowed, for 8 hours: this same command.');
    expect(await one.run('npm test')).toMatchObject({
      status: 'approved',
      authorisedBy: { kind: 'standing' },
    });
    const others = [
      one.run('npm test; rm -r src'),
      one.run('npm test', { cwd: '/shop/vendor' }),
      one.run('npm test', { options: { dangerouslyDisableSandbox: true } }),
      one.edit({}),
      other.run('npm test'),
    ];
    expect(await statusesOf(others)).toEqual(others.map(() => 'pending'));
  });

  test('one press allows edits in the project, but no hidden file or deletion, and outlasts signing out', async () => {
    const { edit, run } = await session('edits');
    const page = await stranger();
    await follow(page, await system.signInLink('developer'));
    await page.goto(system.url + reviewOf(await edit({})));
    await press(page, 'Allow edits in the project for this task');
    await sees(page, 'developer also allowed');
    await press(page, 'Sign out');
    await page.waitForURL(/sign-in/);
    expect((await edit({ path: '/shop/new.ts', before: null })).status).toBe('approved');
    const others = [
      edit({}, { path: '/shop/.env', place: 'hidden' }),
      edit({ path: '/etc/hosts', place: 'outside' }),
      edit({ after: null }),
      run('npm test'),
    ];
    expect(await statusesOf(others)).toEqual(others.map(() => 'pending'));
  });
}

export function standingSuite() {
  describe('on refunds', refunds);
  describe("in a coding agent's starter", starter);
}
