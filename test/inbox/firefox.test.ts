import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { follow, linkFor, press, reviewOf, sees } from './browser.ts';
import { FIREFOX, launchFirefox, NEEDS_FIREFOX } from './firefox.ts';
import { discard, rest } from './pages.ts';
import { signIn } from './session.ts';
import { edit, lift, reject, stopAgent } from './steps.ts';

describe.skipIf(!FIREFOX)(`the main paths in Firefox ${NEEDS_FIREFOX}`, () => {
  const shop = useBusiness({ inProcess: true });
  const scriptErrors = [];
  let browser, page;
  beforeAll(async () => void (browser = await launchFirefox()));
  beforeEach(async () => {
    page ??= (await browser.newPage()).on('pageerror', (error) => scriptErrors.push(error.message));
  });
  afterAll(() => browser?.close());
  afterEach(async ({ task }) => {
    if (task.result.state === 'fail') {
      await discard(page);
      page = undefined;
    } else await rest(page, shop.system.url);
    await shop.reset();
    expect(scriptErrors.splice(0)).toEqual([]);
  });

  /** A window costs seconds, so people take turns at one. */
  async function open(name, path) {
    const { cookieName, token } = await signIn(shop.system, name);
    await page.context().addCookies([{ name: cookieName, value: token, url: shop.system.url }]);
    await page.goto(shop.system.url + path);
    return page;
  }

  test('a person signs in by a link, sees a proposal arrive, and approves it', async () => {
    const order = shop.order();
    await follow(page, await linkFor(shop.system, 'reviewer'));
    await shop.refund(shop.bot, order, 1500);
    await page.getByRole('link', { name: `Pay 1500 cents back on ${order.id}` }).click();
    await press(page, 'Approve');
    await sees(page, 'Took effect');
    expect(order.record.refunded_cents).toBe(1500);
  });

  test("a rejection's reason reaches the agent", async () => {
    const proposal = await shop.refund(shop.bot, shop.order(), 100);
    await reject(await open('reviewer', reviewOf(proposal)), 'Ask for a photo.');
    expect(await shop.bot.outcome(proposal)).toMatchObject({
      status: 'rejected',
      message: 'Ask for a photo.',
    });
  });

  test('after Back, the ticks are on the same proposals, and the batch approves only those', async () => {
    const orders = [0, 1, 2, 3].map((at) => shop.order({}, `batch-${at}`));
    const proposals = [];
    for (const order of orders) proposals.push(await shop.refund(shop.bot, order, 10));
    const [top, ...ticked] = proposals.slice(0, 3);
    await open('reviewer', '/inbox?target=order/batch-*');
    for (const { id } of ticked) await page.locator(`[id="pick-${id}"]`).check();
    await page.locator(`[id="open-${top.id}"]`).click();
    await press(page, 'Approve');
    await sees(page, 'Took effect');
    // A page that Firefox restores from its cache does not load, and `goBack` would wait for that.
    await page.evaluate('history.back()');

    const boxes = page.locator('.rows .pick input');
    await expect
      .poll(() => boxes.evaluateAll((all) => all.map(({ checked }) => checked)))
      .toEqual([true, true, false]);
    await press(page, 'Review 2 selected');
    await press(page, 'Approve 2 proposals');
    await Promise.all(ticked.map(shop.bot.outcome));
    expect(orders.map((order) => order.effects().length)).toEqual([1, 1, 1, 0]);
  });

  test('an edit is checked, replaces the proposal, and is what another person then approves', async () => {
    const order = shop.order();
    const proposal = await shop.setNote(shop.bot, order, 'A draft');
    const editor = await open('reviewer', reviewOf(proposal));
    await edit(editor, 'note', 'First line\nSecond line');
    await press(await open('lead', new URL(editor.url()).pathname), 'Approve');
    expect(await shop.bot.outcome(proposal)).toMatchObject({ outcome: 'done' });
    expect(order.record.note).toBe('First line\nSecond line');
  });

  test('a stop holds back an approved write until it is lifted, and its dialog is fresh after a reload', async () => {
    const operator = await open('oncall', '/inbox/history');
    await press(operator, 'Stop writes');
    const action = operator.getByRole('dialog').getByLabel('Action');
    await action.selectOption('set_note');
    // Firefox refills a form's fields after a reload.
    await operator.reload();
    await press(operator, 'Stop writes');
    expect(await action.inputValue()).toBe('');
    await press(operator, 'Cancel');

    const approved = async () => shop.reviewer.approve(await shop.refund(shop.bot, shop.order(), 100));
    await stopAgent(operator, 'support-bot');
    expect(await approved()).toMatchObject({ status: 'stopped' });
    await lift(operator);
    expect(await approved()).toMatchObject({ status: 'executed' });
  });
});
