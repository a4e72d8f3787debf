import { beforeEach, expect, test } from 'vitest';
import { useCustomers } from '../notifications/customers.ts';
import { noteStep, plansOf, refundStep } from '../support/plans.ts';
import { latch } from '../support/target.ts';
import { seriousFaults } from './accessibility.ts';
import { press, reviewOf, sees, useBrowser } from './browser.ts';

const PHONE = { viewport: { width: 390, height: 800 } };
const REFUND_ID = { $step: 0, path: 'id' };

const proposePlan = (agent, steps, more?) => plansOf(agent).propose(steps, more);

export function plansSuite() {
  const {
    business: shop,
    newTask,
    sentLink,
  } = useCustomers(({ actions, policy }) => {
    policy.find(({ name }) => name === 'confirm').when += " && !target.endsWith('internal')";
    actions.set_note.summary = 'Note on {{ args.order_id }}: {{ args.note }}';
    policy.push({ name: 'undos', when: "action.name == 'set_note' && args.note == ''", then: 'allow' });
  });
  beforeEach(shop.reset);
  const { open, signedIn, stranger } = useBrowser(() => shop.system);
  const textOf = (page, selector = 'main') => page.locator(selector).innerText();

  test('one review shows every step and takes one vote, and then follows the steps as they run', async () => {
    const [paid, other, held] = [shop.order(), shop.order({ note: 'old' }), latch()];
    const plan = await proposePlan(shop.bot, [
      refundStep(paid, 1200),
      noteStep(other, REFUND_ID),
      noteStep(paid, 'Done.'),
    ]);
    const page = await open('reviewer', `/inbox?action=set_note&target=order/${other.id}`);
    expect(await page.locator('.rows > li').allInnerTexts()).toEqual([
      expect.stringContaining('A plan of 3 steps'),
    ]);
    await page.locator('.rows .title').click();
    await sees(page, 'Step 3 of 3');

    const [first, second, third] = await page.locator('.step').allInnerTexts();
    expect(first).toMatch(/Exact request[^]*\/refunds[^]*Observed state[^]*9000[^]*bill the customer again/);
    expect(second).toMatch(/“note” is the field “id”[^]*What changes[^]*Exact request[^]*id from step 1/);
    expect(third).toContain('which step 1 may change first');
    expect(await textOf(page)).not.toMatch(/__step|Edit…/);
    expect(await seriousFaults(page)).toEqual([]);

    other.onWrite((proceed) => held.opened.then(proceed));
    await press(page, 'Approve');
    await sees(page, 'Step 1 took effect. Step 2 is under way. Step 3 has not run yet.');
    held.open();
    await sees(page, 'Steps 1 to 3 took effect.');
    expect(other.record.note).toMatch(/^re_/);

    await page.getByRole('link', { name: 'Its record' }).nth(1).click();
    await sees(page, 'as step 2 of a plan');
    expect(await page.getByRole('link', { name: 'a plan', exact: true }).getAttribute('href')).toBe(
      reviewOf(plan),
    );
    await page.goto(`${shop.system.url}/inbox/overview`);
    expect(await textOf(page)).toMatch(/Votes spared[^]*by plans\s+2/);
  });

  test('a batch shows a plan whole, and a plan that ends partway says what ran, what did not and what was undone', async () => {
    const [paid, noted, moved, last] = [shop.order(), shop.order(), shop.order(), shop.order()];
    const ugly = `<b>__step0__</b>\u202e ${'w'.repeat(300)}\n${'line\n'.repeat(60)}`;
    const steps = [refundStep(paid, 100), noteStep(noted, ugly), noteStep(moved, 'b'), noteStep(last, 'c')];
    const plan = await proposePlan(shop.bot, steps, { onFailure: 'undo' });
    const page = await signedIn('reviewer', PHONE);
    await page.goto(`${shop.system.url}/inbox/batch?id=${plan.id}`);
    expect(await page.getByRole('heading', { name: 'Observed state' }).count()).toBe(4);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);

    noted.onWrite((proceed) => (moved.change({ note: 'by someone else' }), proceed()));
    await press(page, 'Approve 1 proposal');
    await sees(page, '1 partial');
    await page.goto(shop.system.url + reviewOf(plan));
    expect(await textOf(page)).toContain(
      'Steps 1 and 2 took effect. Steps 3 and 4 did not take effect. Step 2 has since been undone.',
    );
    expect(await page.locator('.progress > li').allInnerTexts()).toEqual([
      expect.stringMatching(/could not be undone[^]*executed/),
      expect.stringMatching(/Its undo executed/),
      expect.stringMatching(/stale/),
      expect.stringMatching(/did not run/),
    ]);
    expect(await page.locator('.step').first().innerText()).toContain('bill the customer again');
    expect(await textOf(page)).not.toMatch(/Nothing was done|Propose again|revises|steps done by/);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  });

  test('a plan whose later step went stale while it waited names the step and the change', async () => {
    const moved = shop.order();
    const plan = await proposePlan(shop.bot, [refundStep(shop.order(), 100), noteStep(moved, 'a')]);
    moved.change({ note: 'by someone else' });
    const page = await open('reviewer', reviewOf(plan));
    await press(page, 'Approve');
    await sees(page, 'Step 2 is the cause.');
    expect(await textOf(page)).toContain('by someone else');
  });

  test('a denied plan names its step, and a stop on one step warns the voter', async () => {
    const steps = (cents) => [noteStep(shop.order(), 'a'), refundStep(shop.order(), cents)];
    const page = await open('reviewer', reviewOf(await proposePlan(shop.bot, steps(9999))));
    expect(await textOf(page)).toContain('Denied. Nothing was done. Step 2 is the cause.');
    await open('reviewer', reviewOf(await proposePlan(shop.bot, steps(1))));
    await shop.oncall.stop({ action: 'refund_order' });
    await sees(page, 'A stop covers step 2.');
  });

  test('a customer reads every step in their own words and nothing else, and is told if only a part was done', async () => {
    const [{ agent, customer }, page] = [await newTask(), await stranger(PHONE)];
    const [paid, other] = [shop.order({ total_cents: 8765 }), shop.order({ note: 'old' })];
    const internal = noteStep(shop.order({ note: 'suspected of fraud' }, 'internal'), 'watch');
    const plan = await proposePlan(agent, [refundStep(paid, 1500), noteStep(other, REFUND_ID), internal]);
    await page.goto(await sentLink(plan));
    await sees(page, 'This step does not need your confirmation');
    expect(await textOf(page)).toMatch(/Pay 1500 cents back[^]*Before\s+old\s+After\s+id from step 1/);
    expect(await page.content()).not.toMatch(/8765|refund_order|\/orders\/|order\/|finance|__step|\$step/);
    const seen = [await page.content(), await customer.read(plan), await plansOf(customer).read(plan)];
    expect(JSON.stringify(seen)).not.toMatch(/fraud|internal|watch/);
    expect(await seriousFaults(page)).toEqual([]);

    await press(page, 'Confirm');
    await sees(page, 'Staff must still approve');
    paid.onWrite((proceed) => (other.change({ note: 'secret' }), proceed()));
    await shop.reviewer.vote(plan);
    await sees(page, 'Only a part was carried out');
    expect(await textOf(page)).toContain(
      'You confirmed. Step 1 took effect. Steps 2 and 3 did not take effect.',
    );
    expect(await textOf(page)).not.toMatch(/secret|stale/);
  });
}
