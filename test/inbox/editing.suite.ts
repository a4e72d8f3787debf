import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { seriousFaults } from './accessibility.ts';
import { press, reviewOf, sees, useBrowser } from './browser.ts';

export function editingSuite() {
  const shop = useBusiness({
    inProcess: true,
    edit({ policy, actions }) {
      policy.find(({ name }) => name === 'refunds').when += ' && args.amount_cents > 10';
      policy.push({
        name: 'tiny',
        when: "action.name == 'refund_order' && args.amount_cents <= 10",
        then: 'allow',
      });
      Object.assign(actions.set_note.args.properties, {
        footer: { type: 'string' },
        serial: { type: 'integer' },
        weight: { type: 'number' },
        tone: { enum: ['plain', 'warm'] },
        notify: { type: 'boolean' },
        tags: { type: 'array', items: { type: 'string' } },
      });
    },
  });
  const { open } = useBrowser(() => shop.system);
  const field = (page, name) => page.getByLabel(name, { exact: true });

  async function editing(name, proposal) {
    const page = await open(name, reviewOf(proposal));
    await press(page, 'Edit…');
    return page;
  }
  async function checkAmount(page, typed, words) {
    await field(page, 'amount_cents').fill(typed);
    await press(page, 'Check edit');
    await expect.poll(() => page.locator('#edit-form').innerText()).toContain(words);
  }

  test('Approve is off while an edit is typed, and comes back when it is discarded', async () => {
    const page = await editing('lead', await shop.refund(shop.bot, shop.order(), 3000));
    await checkAmount(page, '1000', 'Pay 1000 cents back');
    expect(await page.locator('#approve').isDisabled()).toBe(true);
    await page.reload();
    expect(await field(page, 'amount_cents').inputValue()).toBe('1000');
    expect([await page.locator('#editor').isVisible(), await page.locator('#approve').isDisabled()]).toEqual([
      true,
      true,
    ]);
    await press(page, 'Discard edit');
    await expect.poll(() => page.locator('#approve').isEnabled()).toBe(true);
    expect(await page.locator('#editor').isVisible()).toBe(false);
  });

  test('a refused edit gives its reason beside the form, and keeps the proposal, its votes and the text', async () => {
    const order = shop.order();
    const proposal = await shop.refund(shop.bot, order, 4200);
    await shop.reviewer.vote(proposal);
    const page = await editing('lead', proposal);
    await checkAmount(page, '4200', 'The edit changes no argument');
    await checkAmount(page, '42000', "It failed one of the action's checks.");
    await checkAmount(page, '40.00', 'Type a whole number');
    expect(await field(page, 'amount_cents').getAttribute('aria-invalid')).toBe('true');
    await checkAmount(page, '4000', 'The vote of reviewer will be void.');
    order.onRead(() => ({ status: 500 }), Infinity);
    await press(page, 'Replace the proposal');
    await sees(page, "The target's state could not be checked.");
    expect(await page.locator('#edit-form').innerText()).not.toMatch(/revises|Replace the proposal/);
    expect(await field(page, 'amount_cents').inputValue()).toBe('4000');
    expect(await shop.lead.read(proposal)).toMatchObject({ status: 'pending', votes: [{ by: 'reviewer' }] });
  });

  test('only the edit that was shown replaces the proposal, and only while what was shown holds', async () => {
    const order = shop.order();
    const proposal = await shop.refund(shop.bot, order, 3000);
    const page = await editing('lead', proposal);
    await checkAmount(page, '4500', 'The edit could never be approved.');
    await field(page, 'amount_cents').fill('200');
    expect(await page.locator('#confirm-edit').count()).toBe(0);
    await field(page, 'amount_cents').press('Enter');
    await sees(page, 'must then be approved by one person with the role finance');
    order.change({ refunded_cents: 100 });
    await press(page, 'Replace the proposal');
    await sees(page, 'changed since this edit was checked');
    expect(await shop.lead.read(proposal)).toMatchObject({ status: 'pending' });
    await press(page, 'Check edit');
    await press(page, 'Replace the proposal');
    await sees(page, 'This proposal was edited by lead.');
    expect((await shop.lead.read(proposal)).changes).toMatchObject([{ before: 3000, after: 200 }]);
  });

  test('a preview outlasts a vote that arrives, and the text outlasts a revision by the agent', async () => {
    const order = shop.order();
    const proposal = await shop.refund(shop.bot, order, 4200, { key: order.id });
    const page = await editing('lead', proposal);
    await checkAmount(page, '1234', 'Pay 1234 cents back');
    await shop.reviewer.vote(proposal);
    await sees(page, 'reviewer approved');
    await press(page, 'Replace the proposal');
    await sees(page, 'changed since this edit was checked');
    await shop.refund(shop.bot, order, 100, { key: order.id, revises: proposal.id });
    await page.locator('#edit-form').waitFor({ state: 'detached' });
    const keptText =
      "document.body.innerText + [...document.querySelectorAll('textarea')].map((area) => area.value)";
    await expect.poll(() => page.evaluate(keptText)).toMatch(/amount_cents[^]*\b1234\b/);
  });

  test("an edit that a rule allows says that it will run at once, and the agent's owner cannot make one", async () => {
    const [order, [owned]] = [shop.order(), await shop.system.as('second-bot')];
    const page = await editing('lead', await shop.refund(owned, order, 4500));
    await sees(page, 'This proposal can never be approved.');
    await field(page, 'amount_cents').fill('5');
    await press(page, 'Check edit');
    await sees(page, 'the people whom it asks must agree to your edit too');
    await press(page, 'Replace the proposal');
    await sees(page, 'Its editor could not approve the earlier proposal.');
    expect(order.effects()).toEqual([]);

    await editing('lead', await shop.refund(shop.bot, order, 3000));
    await checkAmount(page, '5', 'This edit will run at once.');
    await press(page, 'Replace and run now');
    await expect.poll(() => order.record.refunded_cents).toBe(5);
  });

  test("the fields follow the action's schema, and what was not touched keeps its exact value", async () => {
    const args = {
      order_id: shop.order({ note: 'Dear Kim,\r\nIt is late.\r\n' }).id,
      note: '\r\nDear Kim,\r\nIt is </textarea><b>lost</b>.\r\n',
      footer: 'a\rb\u200b\u202e\n',
      serial: Number.MAX_SAFE_INTEGER,
      tone: 'plain',
      tags: ['a'],
    };
    const proposal = await shop.bot.propose('set_note', args);
    const page = await editing('lead', proposal);
    expect(await page.locator('#approve').isEnabled()).toBe(true);
    expect(await field(page, 'footer').inputValue()).toBe('a⟦U+000D⟧b⟦U+200B⟧⟦U+202E⟧\n');
    const note = await field(page, 'note').inputValue();
    await field(page, 'note').fill(`${note.replace('lost', 'found')}Sorry.\n`);
    await field(page, 'weight').pressSequentially('1.5');
    await field(page, 'tone').selectOption('warm');
    await field(page, 'notify').selectOption('false');
    await field(page, 'Whether tags is given').selectOption('Left out');
    await press(page, 'Check edit');
    await sees(page, 'What would change');
    expect(await seriousFaults(page)).toEqual([]);
    await press(page, 'Replace the proposal');
    await sees(page, 'This proposal was edited by lead.');
    expect((await shop.lead.read(proposal)).successor.args).toEqual({
      ...args,
      note: '\r\nDear Kim,\r\nIt is </textarea><b>found</b>.\r\nSorry.\r\n',
      ...{ weight: 1.5, tone: 'warm', notify: false, tags: undefined },
    });
  });
}
