import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { seriousFaults } from './accessibility.ts';
import { reviewOf, sees, useBrowser } from './browser.ts';
import { signIn } from './session.ts';

export function statesSuite() {
  const shop = useBusiness({
    inProcess: true,
    edit(document) {
      const { actions, agents, policy } = document;
      const { apply, undo, ...note } = actions.set_note;
      actions.trial_note = { ...actions.set_note, preview: true };
      actions.manual_note = {
        ...note,
        effect: 'irreversible',
        manual: true,
        recovery: { instructions: 'Ring them.' },
      };
      agents['support-bot'].actions.push('trial_note', 'manual_note');
      policy.push({ name: 'no-trials', when: "action.name == 'trial_note'", then: 'deny', shadow: true });
      document.breakers = [{ trigger: 'authorization_error', threshold: 1 }];
    },
  });
  beforeEach(shop.reset);
  const { open } = useBrowser(() => shop.system);
  const approved = async (action, order = shop.order()) =>
    shop.reviewer.approve(await shop.bot.propose(action, { order_id: order.id, note: 'a private note' }));

  async function shows(path, ...texts) {
    const page = await open('oncall', path);
    for (const text of texts) await sees(page, text);
    expect(await seriousFaults(page)).toEqual([]);
    return page;
  }

  test('a preview, with what a shadow rule would have done', async () => {
    await shows(reviewOf(await approved('trial_note')), 'previewed', 'the decision would have been deny');
  });

  test('a manual action, which waits among the unknown', async () => {
    const manual = await approved('manual_note');
    await shows(reviewOf(manual), 'Do this by hand');
    await shows('/inbox/unknown', manual.target);
  });

  test('an erased proposal, without its text', async () => {
    const done = await approved('set_note');
    await shop.system.local('audit', 'erase', '--target', done.target);
    const page = await shows(reviewOf(done), 'Its private details were erased');
    expect(await page.content()).not.toContain('a private note');
  });

  test("a breaker's stop, with a link to its evidence", async () => {
    const [drafter] = await shop.system.as('drafting-bot');
    const denied = await shop.refund(drafter, shop.order(), 1);
    const page = await shows('/inbox/stops', 'authorization_error', 'drafting-bot');
    expect(await page.locator(`a[href="${reviewOf(denied)}"]`).count()).toBe(1);
  });

  test('behind https the session cookie is secure and tied to its host', async () => {
    await shop.reconfigure((document) => (document.public_url = 'https://countersign.example.com'));
    expect((await signIn(shop.system, 'lead')).setCookie).toMatch(
      /^__Host-countersign-session-.*; HttpOnly; Secure; SameSite=Lax/,
    );
  });
}
