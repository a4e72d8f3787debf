import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { seriousFaults } from './accessibility.ts';
import { follow, press, reviewOf, sees, useBrowser } from './browser.ts';

const PHONE = { viewport: { width: 390, height: 800 } };
const REASON = 'Reason, which the agent reads';
const TOO_MANY = `/inbox/batch?${'id=a&'.repeat(201)}`;

const batchOf = (...proposals) => `/inbox/batch?${proposals.map(({ id }) => `id=${id}`).join('&')}`;
const boxOf = (page, { id }) => page.locator(`[id="pick-${id}"]`);
const itemOf = (page, { id }) => page.locator(`[id="item-${id}"]`);
const ticked = (page) =>
  page.locator('.rows input:checked').evaluateAll((all) => all.map(({ value }) => value));
const unsent = (page) => expect.poll(() => page.locator('#unsent').innerText());

async function typeRejection(within, text) {
  await within.getByText('Reject…').click();
  await within.getByLabel(REASON).fill(text);
}

/** Holds back live updates of the pages that are opened from now on, until the result is called. */
async function holdUpdates(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route('**/inbox/**', async (route) => {
    if ('x-after-version' in route.request().headers()) await released;
    await route.fallback();
  });
  return release;
}

export function pressesSuite() {
  const shop = useBusiness({ inProcess: true });
  beforeEach(shop.reset);
  const { open, signedIn } = useBrowser(() => shop.system);
  const refund = (id?, cents = 10) => shop.refund(shop.bot, shop.order({}, id), cents);
  const signInAs = async (page, name) => follow(page, await shop.system.signInLink(name));

  async function openOwn(name, path, options?) {
    const page = await signedIn(name, options);
    await page.goto(shop.system.url + path);
    return page;
  }

  async function unknownWrite(order = shop.order()) {
    order.onWrite(() => undefined);
    const proposal = await shop.setNote(shop.bot, order, 'Lost');
    await shop.reviewer.approve(proposal);
    await shop.bot.until(proposal, 'unknown');
    return proposal;
  }

  test('ticks follow their proposals through Back and across pages', async () => {
    const [first, second, third, elsewhere] = [
      await refund('tick-1'),
      await refund('tick-2'),
      await refund('tick-3'),
      await refund('apart-1'),
    ];
    const page = await open('reviewer', '/inbox?target=order/tick-*');
    await boxOf(page, second).check();
    await boxOf(page, third).check();
    await page.locator(`[id="open-${first.id}"]`).click();
    await press(page, 'Approve');
    await sees(page, 'Took effect');
    await page.goBack();
    await expect.poll(() => ticked(page)).toEqual([second.id, third.id]);

    await open('reviewer', '/inbox?target=order/apart-*');
    await boxOf(page, elsewhere).check();
    await sees(page, '2 are not on this page.');
    await press(page, 'Review 3 selected');
    await page.waitForURL(shop.system.url + batchOf(second, third, elsewhere));
    await press(page, 'Approve 3 proposals');
    await sees(page, '3 executed');
    await refund('apart-2');
    await page.goBack();
    await sees(page, 'apart-2');
    expect(await page.locator('#review-selected').isDisabled()).toBe(true);
  });

  test('an approval after the sign-in has ended is said not to be recorded, and its comment outlasts a revision', async () => {
    const order = shop.order();
    const proposal = await shop.refund(shop.bot, order, 100, { key: order.id });
    const page = await openOwn('reviewer', reviewOf(proposal), PHONE);
    await page.getByLabel('Comment').fill('Checked the parcel.');
    await page.context().clearCookies();
    await press(page, 'Approve');
    await page.waitForURL('**/sign-in?*');
    await unsent(page).toContain('“Approve” was not recorded. Your sign-in had ended.');
    expect(await page.content()).not.toContain('parcel');

    await signInAs(page, 'reviewer');
    await sees(page, 'This was not recorded. Your sign-in had ended.');
    expect(await page.getByLabel('Comment').inputValue()).toBe('Checked the parcel.');

    await shop.refund(shop.bot, order, 90, { key: order.id, revises: proposal.id });
    await unsent(page).toMatch(/“Approve” was not recorded[^]*Checked the parcel\./);
    await page.goto(`${shop.system.url}/inbox/history`);
    await unsent(page).toContain('Checked the parcel.');
    expect(await seriousFaults(page)).toEqual([]);
    await press(page, 'Dismiss');
    await page.reload();
    await unsent(page).toBe('');
    expect(order.effects()).toEqual([]);
  });

  test('a stop after the sign-in has ended is said not to be recorded, and can be sent again as it was typed', async () => {
    const page = await openOwn('oncall', '/inbox/history');
    await press(page, 'Stop writes');
    const dialog = page.getByRole('dialog');
    await dialog.locator('[name=agent]').selectOption('support-bot');
    await dialog.getByLabel('Why are you stopping?').fill('Refunds look odd.');
    await page.context().clearCookies();
    await press(page, 'Stop now');
    await page.waitForURL('**/sign-in?*');
    await unsent(page).toContain('“Stop now” was not recorded.');
    await signInAs(page, 'oncall');
    await unsent(page).toMatch(/“Stop now” was not recorded[^]*support-bot[^]*Refunds look odd\./);
    expect(await shop.oncall.stops()).toEqual([]);

    await press(page, 'Open it again');
    await press(page, 'Stop now');
    await page.waitForURL('**/inbox/stops*');
    await unsent(page).toBe('');
    expect(await shop.oncall.stops()).toMatchObject([
      { scope: { agent: 'support-bot' }, reason: 'Refunds look odd.' },
    ]);
  });

  test('what one person typed is never shown to the next, and signing out removes it', async () => {
    const path = reviewOf(await refund());
    const page = await openOwn('reviewer', path);
    const stored = () => page.evaluate('JSON.stringify(localStorage)');
    await typeRejection(page, 'Between us.');
    await page.context().clearCookies();
    await page.reload();
    await signInAs(page, 'lead');
    await page.waitForURL(shop.system.url + path);
    expect([await page.getByLabel(REASON).inputValue(), await stored()]).toEqual(['', '{}']);

    await typeRejection(page, 'Mine.');
    expect(await stored()).toContain('Mine.');
    await press(page, 'Sign out');
    await page.waitForURL('**/sign-in');
    expect(await stored()).toBe('{}');
  });

  test('Approve is off while a rejection is typed, and the text stays when someone else decides', async () => {
    const proposal = await refund();
    const page = await open('reviewer', reviewOf(proposal));
    const isOff = () => expect.poll(() => page.locator('#approve').isDisabled());
    await typeRejection(page, 'Too soon.');
    await isOff().toBe(true);
    await page.reload();
    await sees(page, 'Approve is off while your rejection is typed.');
    expect(await seriousFaults(page)).toEqual([]);
    await press(page, 'Discard it');
    await isOff().toBe(false);

    await page.getByLabel(REASON).fill('Ask for a photo.');
    await shop.lead.approve(proposal);
    await unsent(page).toMatch(/What you typed for “Reject proposal” was not sent[^]*Ask for a photo\./);
  });

  test('the loser of two opposite resolves is told that theirs was not recorded', async () => {
    const proposal = await unknownWrite();
    const page = await signedIn('oncall');
    const release = await holdUpdates(page);
    await page.goto(shop.system.url + reviewOf(proposal));
    await page.getByLabel('It had no effect').check();
    await page.getByLabel('How do you know?').fill('The note is unchanged.');
    await shop.oncall.resolve(proposal, 'done');
    await press(page, 'Record outcome');
    await sees(page, 'not recorded');
    release();
    await unsent(page).toMatch(/“Record outcome” came too late.*not recorded[^]*The note is unchanged\./);
  });

  test('a lost answer is said to be one, even after the form has gone', async () => {
    const proposal = await refund();
    const page = await openOwn('reviewer', reviewOf(proposal));
    await page.route('**/approve', async (route) => {
      await shop.reviewer.approve(proposal);
      await route.fulfill({ status: 504, body: 'Gateway Time-out' });
    });
    await press(page, 'Approve');
    await sees(page, 'Took effect');
    await unsent(page).toContain('“Approve” may or may not have been recorded. No answer came.');
  });

  test('a batch sends nothing more after a lost answer, and every page says which votes are in doubt', async () => {
    const [lost, held] = [await refund('doubt-1'), await refund('doubt-2')];
    const page = await openOwn('reviewer', batchOf(lost, held));
    await page.route(`**/${lost.id}/approve`, (route) => route.abort());
    await press(page, 'Approve 2 proposals');
    await sees(page, 'Recorded at least 0 of 2 votes.');
    await page.goto(`${shop.system.url}/inbox/stops`);
    await unsent(page).toMatch(/“Approve” may or may not have been recorded.*\s+.*doubt-1/);
    await unsent(page).toMatch(/“Approve” was not recorded.*\s+.*doubt-2/);
    expect(await shop.bot.read(held)).toMatchObject({ status: 'pending' });
  });

  test('a press that hangs does not hold up a stop, and leaving the page does not hide it', async () => {
    const page = await openOwn('oncall', reviewOf(await unknownWrite()));
    await page.route('**/resolve', () => undefined);
    await page.getByLabel('It took effect').check();
    await page.getByLabel('How do you know?').fill('I saw it.');
    await press(page, 'Record outcome');
    await press(page, 'Stop writes');
    await page.getByLabel('Why are you stopping?').fill('Nothing answers.');
    await press(page, 'Stop now');
    await page.waitForURL('**/inbox/stops*');
    await unsent(page).toMatch(/“Record outcome” may or may not have been recorded[^]*I saw it\./);
  });

  test('a refused field gets a plain sentence beside it, and a wrong address gets one too', async () => {
    const page = await open('reviewer', reviewOf(await refund()));
    await typeRejection(page, '   ');
    await press(page, 'Reject proposal');
    await page.locator('#reject-reason[aria-invalid=true]:focus + :text-is("Fill this in.")').waitFor();
    expect(await page.locator('#reject-form .error').innerText()).toBe('This was not recorded.');
    expect(await seriousFaults(page)).toEqual([]);
    await press(page, 'Discard it');

    await open('reviewer', TOO_MANY);
    await sees(page, 'Something in this address is missing or wrong: id.');
  });

  test('a live update keeps the focus, the caret, open folds and a press that is half made', async () => {
    const proposal = await refund(undefined, 4500);
    const page = await open('reviewer', reviewOf(proposal));
    const fold = page.locator('details', { hasText: 'When it applies' }).last();
    await fold.locator('summary').click();
    await page.getByLabel('Comment').fill('Looks right');
    await page.keyboard.press('Home');
    await shop.lead.post(`/v1/proposals/${proposal.id}/approve`, { digest: proposal.digest });
    await page.locator('.vote').waitFor();
    await page.keyboard.type('So: ');
    expect(await page.getByLabel('Comment').inputValue()).toBe('So: Looks right');
    expect(await fold.getAttribute('open')).toBe('');

    await page.locator('#approve').hover();
    await page.mouse.down();
    await shop.oncall.stop();
    await sees(page, 'A stop covers this write.');
    await page.locator('#approve').hover();
    await page.mouse.up();
    expect(await shop.bot.outcome(proposal)).toMatchObject({ status: 'stopped' });
  });

  test('Approve that a live update has just moved under the pointer does not take the press', async () => {
    const proposal = await refund(undefined, 4500);
    const page = await openOwn('reviewer', reviewOf(proposal));
    // However slow this machine is, the press comes at once.
    await page.evaluate('performance.now = () => 0');
    const before = await page.locator('#approve').boundingBox();
    const stop = await shop.oncall.stop();
    await sees(page, 'A stop covers this write.');
    const { x, y } = await page.locator('#approve').boundingBox();
    await shop.oncall.resume(stop);
    await expect.poll(() => page.locator('#approve').boundingBox()).toEqual(before);

    await page.mouse.move(x + 20, y + 10);
    await shop.oncall.stop();
    await sees(page, 'A stop covers this write.');
    await page.mouse.click(x + 20, y + 10);
    await sees(page, 'This was not recorded. The page moved just as you pressed.');
    await press(page, 'Approve');
    await sees(page, 'You have approved this.');
  });

  test("a live update leaves the queue's rows under the pointer, and puts them in order when it has left", async () => {
    const [first, second] = [await refund('still-1'), await refund('still-2')];
    const page = await open('reviewer', '/inbox?target=order/still-*');
    await boxOf(page, second).hover();
    const place = await boxOf(page, second).boundingBox();
    await shop.lead.reject(first, 'No.');
    const third = await refund('still-3');
    await shop.oncall.stop();
    await Promise.all([boxOf(page, third).waitFor(), page.locator('.banner').waitFor()]);
    expect((await boxOf(page, second).boundingBox()).y).toBeCloseTo(place.y, 0);
    expect(await boxOf(page, first).isVisible()).toBe(false);
    await page.mouse.move(0, 0);
    await expect.poll(() => page.locator('.rows > li').count()).toBe(2);
  });

  test('a page that waits for a live update does not make a reload wait with it', async () => {
    // Routing turns the browser's cache off, so this takes a page that was never routed.
    const page = await signedIn('reviewer', { isNew: true });
    const held = page.waitForRequest((request) => 'x-after-version' in request.headers());
    await page.goto(`${shop.system.url}/inbox/overview`);
    await held;
    const other = await page.context().newPage();
    // Chromium would wait 20 seconds for its cache.
    expect((await other.goto(page.url(), { timeout: 15_000 })).status()).toBe(200);
  });

  test('a failed sign-out says so, and leaves the header of a phone as it was', async () => {
    const page = await openOwn('oncall', '/inbox', PHONE);
    const layout = () => Promise.all(['.top', '#open-stop'].map((part) => page.locator(part).boundingBox()));
    const before = await layout();
    await page.route('**/sign-out', (route) => route.abort());
    await press(page, 'Sign out');
    await sees(page, 'You may still be signed in.');
    expect(await layout()).toEqual(before);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
  });

  test('an operator can stop writes from an error page, and nobody else is offered that', async () => {
    expect(await (await open('reviewer', '/inbox/missing')).locator('#open-stop').count()).toBe(0);
    const page = await open('oncall', '/inbox/missing');
    for (const path of [TOO_MANY, '/inbox/proposals/none'])
      expect(await (await open('oncall', path)).locator('#open-stop').count(), path).toBe(1);
    expect(await seriousFaults(page)).toEqual([]);
    await press(page, 'Stop writes');
    await page.getByLabel('Why are you stopping?').fill('Pages fail.');
    await press(page, 'Stop now');
    await page.waitForURL('**/inbox/stops*');
    expect(await shop.oncall.stops()).toMatchObject([{ reason: 'Pages fail.' }]);
  });

  test('a batch shows every warning that a review does, and warns of two items on one target', async () => {
    const order = shop.order();
    const original = await shop.refund(shop.bot, order, 30);
    const args = { order_id: order.id, amount_cents: 20 };
    const edited = await shop.lead.post(`/v1/proposals/${original.id}/revise?wait=5`, { args });
    const twin = await shop.refund(shop.bot, order, 11);
    await unknownWrite(order);
    await shop.oncall.stop();

    const page = await open('reviewer', reviewOf(edited));
    const warnings = await page.locator('.review .notice:visible').allInnerTexts();
    expect(warnings.join()).toMatch(/A stop covers[^]*unknown outcome[^]*edited by lead/);
    await open('reviewer', batchOf(edited, twin));
    expect(await itemOf(page, edited).locator('.notice').allInnerTexts()).toEqual([
      ...warnings,
      expect.stringContaining(`writes to the same target: order/${order.id}`),
    ]);
    expect(await itemOf(page, edited).innerText()).toContain('What was edited');
    expect(await seriousFaults(page)).toEqual([]);
    await itemOf(page, twin).getByRole('button', { name: 'Leave out' }).click();
    await expect.poll(() => itemOf(page, edited).locator('.notice').allInnerTexts()).toEqual(warnings);
  });

  test('a batch can leave out or reject an item, and gives a tally with reasons afterwards', async () => {
    const drifting = shop.order();
    const [good, dropped, rejected, taken] = [await refund(), await refund(), await refund(), await refund()];
    const stale = await shop.refund(shop.bot, drifting, 10);
    const page = await openOwn('reviewer', batchOf(good, dropped, rejected, taken, stale), PHONE);
    await itemOf(page, dropped).getByRole('button', { name: 'Leave out' }).click();
    await typeRejection(itemOf(page, rejected), 'Ask for a photo.');
    expect(await page.getByRole('button', { name: 'Approve 4 proposals' }).isDisabled()).toBe(true);
    await press(itemOf(page, rejected), 'Reject proposal');

    drifting.change({ state: 'shipped' });
    await page.route(`**/${taken.id}/approve`, async (route) => {
      await shop.lead.reject(taken, 'Mine first.');
      await route.fallback();
    });
    await press(page, 'Approve 3 proposals');
    await sees(page, 'Recorded 2 of 3 votes.');
    expect(await page.locator('#batch-result li').innerText()).toMatch(/not recorded.*already rejected/);
    await sees(page, '1 executed, 2 rejected, 1 stale');
    expect(await itemOf(page, stale).innerText()).toContain('What moved');
    expect(await shop.bot.read(dropped)).toMatchObject({ status: 'pending' });
    expect(await shop.bot.read(rejected)).toMatchObject({ message: 'Ask for a photo.' });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
  });
}
