import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { seriousFaults } from './accessibility.ts';
import { sees, useBrowser } from './browser.ts';

export function activationsSuite() {
  const shop = useBusiness({ inProcess: true });
  const { open, signedIn } = useBrowser(() => shop.system);
  beforeEach(() => shop.reset());

  test('an operator reads who changed a rule and why, its diff and what it would change, also on a phone', async () => {
    const refund = await shop.refund(shop.bot, shop.order(), 100);
    const change = (document) => {
      document.policy[1].role = 'release';
      document.actions.get_order.description = `<img src=x>\u202e${'long'.repeat(200)}`;
    };
    shop.system.write('countersign.yaml', shop.configWith(change));
    await shop.system.local('activate', '--by', '<b>ann</b>', '--reason', `<script>${'why'.repeat(100)}`);
    await shop.system.topology.reload();

    const page = await signedIn('oncall', { viewport: { width: 390, height: 700 } });
    const fitsAndIsAccessible = async () => {
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
      expect(await seriousFaults(page)).toEqual([]);
    };
    await page.goto(`${shop.system.url}/inbox`);
    await page.getByRole('link', { name: 'Changes' }).click();
    await sees(page, 'Changed policy.refunds, actions.get_order.');
    await fitsAndIsAccessible();
    await page.locator('#open-activation-2').click();
    await sees(page, 'Activated by <b>ann</b> (a name that was given, and not checked).');
    await sees(page, 'It looked at the whole log');
    expect(await page.locator('ins').allInnerTexts()).toContain('release');
    expect(await page.locator(`#open-${refund.id}`).count()).toBe(1);
    await fitsAndIsAccessible();
  });

  test('an activation that silences a channel is marked, in the list and on its page', async () => {
    const ops = { type: 'slack', url: '${UNSET}', roles: ['operator'], events: ['configuration.activated'] };
    await shop.reconfigure((document) => void (document.notifications = { ops }));
    await shop.reconfigure((document) => void delete document.notifications);
    const page = await signedIn('oncall', { viewport: { width: 390, height: 700 } });
    await page.goto(`${shop.system.url}/inbox/activations`);
    await sees(page, 'silenced a channel');
    expect(await seriousFaults(page)).toEqual([]);
    await page.locator('a.title').first().click();
    await sees(page, 'Notices of changes no longer go where ops sent them.');
    expect(await seriousFaults(page)).toEqual([]);
  });

  test('an approver is neither offered nor shown them', async () => {
    expect(await (await open('reviewer', '/inbox')).getByRole('link', { name: 'Changes' }).count()).toBe(0);
    for (const path of ['/inbox/activations', '/inbox/activations/1'])
      await sees(await open('reviewer', path), 'This needs the role operator or auditor.');
  });
}
