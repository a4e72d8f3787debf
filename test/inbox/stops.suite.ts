import { setStop } from '@countersign/containment';
import { REAL_WORLD } from '@countersign/process';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { latch } from '../support/target.ts';
import { seriousFaults } from './accessibility.ts';
import { press, reviewOf, sees, useBrowser } from './browser.ts';

const PHONE = { width: 390, height: 700 };
const REASON = 'Why are you stopping?';

export function stopsSuite() {
  const shop = useBusiness({
    inProcess: true,
    edit(document) {
      document.breakers = [{ trigger: 'authorization_error', threshold: 5, scope: 'agent' }];
    },
  });
  const { open, signedIn } = useBrowser(() => shop.system);
  beforeEach(() => shop.reset());

  const textOf = (locator) => expect.poll(() => locator.innerText());
  const previewOn = (page) => textOf(page.getByRole('status', { name: 'What this would cover' }));
  const chooseAgent = (page, name) => page.getByRole('dialog').getByLabel('Agent').selectOption(name);
  async function openDialog(path = '/inbox/stops') {
    const page = await open('oncall', path);
    await press(page, 'Stop writes');
    return page;
  }
  async function stopNow(page, reason = 'Refunds look odd.') {
    await page.getByLabel(REASON).fill(reason);
    await press(page, 'Stop now');
  }
  async function holdWrite(order) {
    const held = latch();
    onTestFinished(held.open);
    order.onWrite((proceed) => held.opened.then(proceed));
    const proposal = await shop.refund(shop.bot, order, 700);
    await shop.reviewer.vote(proposal);
    await expect.poll(order.writesReceived).toHaveLength(1);
    return { proposal, release: held.open };
  }

  test('the dialog is fresh each time, has an example target, and says what a scope would cover', async () => {
    const [[second], order] = [await shop.system.as('second-bot'), shop.order()];
    const { proposal: started, release } = await holdWrite(order);
    await shop.reviewer.vote(await shop.setNote(shop.bot, order, 'Behind the refund'));
    await shop.refund(shop.bot, shop.order(), 100);
    await shop.refund(second, shop.order(), 100);

    const page = await openDialog();
    await sees(page, 'A target is a name, such as order/123, or a pattern, such as order/**.');
    await previewOn(page).toMatch(
      /This stops every write.*Open writes: 2 waiting, 1 approved, 1 already started/s,
    );
    await chooseAgent(page, 'second-bot');
    await previewOn(page).toMatch(
      /^Open writes: 1 waiting\s+Agents: second-bot\s+Actions: refund_order, set_note\s+Connections: shop$/,
    );
    await page.getByLabel('Target').fill('6000');
    await previewOn(page).toMatch(/This covers nothing, because no write can have.*Targets look like: order/);
    expect(await seriousFaults(page)).toEqual([]);
    await chooseAgent(page, 'support-bot');
    await page.getByLabel('Target').fill(`order/${order.id}`.toUpperCase());
    await previewOn(page).toContain('Open writes: 1 approved, 1 already started');

    await page.getByLabel(REASON).fill('Never mind.');
    await press(page, 'Cancel');
    await press(page, 'Stop writes');
    const fields = page.getByRole('dialog').locator('select, input, textarea');
    expect(await fields.evaluateAll((all) => all.map(({ value }) => value).join(''))).toBe('');
    await previewOn(page).toContain('This stops every write.');
    expect(await shop.oncall.stops()).toEqual([]);
    release();
    await shop.bot.outcome(started);
  });

  test.each([
    ['never answers', () => undefined, 'You need not wait for it.'],
    ['fails', (route) => route.fulfill({ status: 502 }), 'You can stop all the same.'],
  ])('a preview that %s does not hold up Stop now', async (_, answer, said) => {
    const page = await open('oncall', '/inbox/stops');
    let askedCount = 0;
    await page.route('**/v1/stops/preview', (route) => (askedCount++, answer(route)));
    await press(page, 'Stop writes');
    await expect.poll(() => askedCount).toBe(1);
    await chooseAgent(page, 'support-bot');
    await previewOn(page).toContain(said);
    await stopNow(page);
    await sees(page, 'Writes with agent support-bot are stopped.');
  });

  test('trying again after a lost answer gives one stop, even after a reload, and a later stop is a new one', async () => {
    const page = await openDialog();
    await page.route('**/v1/stops', (route) => route.fetch().then(() => route.abort()), { times: 2 });
    await stopNow(page);
    await sees(page, 'may or may not have been recorded');
    await Promise.all([
      page.waitForEvent('requestfailed', (request) => request.url().endsWith('/v1/stops')),
      press(page, 'Stop now'),
    ]);
    await page.reload();
    await press(page, 'Stop writes');
    await previewOn(page).toContain('Already stopped by');
    await stopNow(page, 'Once more.');
    await sees(page, 'Your earlier press had been recorded.');
    expect(await shop.oncall.stops()).toMatchObject([{ reason: 'Refunds look odd.' }]);

    await press(page, 'Stop writes');
    await stopNow(page, 'A second matter.');
    await expect.poll(shop.oncall.stops).toHaveLength(2);
  });

  test('after a lost answer and a reload, the dialog opens with that stop, so that a retry is no wider', async () => {
    const page = await openDialog();
    await page.getByLabel('Agent').last().selectOption('second-bot');
    await page.route('**/v1/stops', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await stopNow(page);
    await sees(page, 'may or may not have been recorded');
    await page.reload();
    await press(page, 'Stop writes');
    await press(page, 'Stop now');
    await sees(page, 'Your earlier press had been recorded.');
    expect(await shop.oncall.stops()).toMatchObject([{ scope: { agent: 'second-bot' } }]);
  });

  test('over the API and on the command line, a key gives one stop while it is active, and a new one after its lifting', async () => {
    const stop = () =>
      shop.oncall.post('/v1/stops', { scope: { agent: 'second-bot' }, reason: 'Odd.', key: 'k' });
    const both = await Promise.all([stop(), stop()]);
    expect(both.map(({ http }) => http).sort()).toEqual([200, 201]);
    const [{ id }] = both;
    const run = async (...args) => (await shop.system.remote(shop.oncall, args)).stdout;
    expect(await run('stop', '--agent', 'second-bot', '--key', 'k')).toContain(id);
    expect(await run('stop', '--agent', 'second-bot', '--preview')).toMatch(
      new RegExp(`Agents: second-bot.*${id}`, 's'),
    );
    expect(await shop.oncall.stops()).toMatchObject([{ id }]);
    expect(await shop.reviewer.post('/v1/stops/preview', {})).toMatchObject({ http: 403 });

    const everything = await shop.oncall.stop();
    expect(await run('resume', id)).toContain(`held back by other stops:\n  ${everything.id} (everything)`);
    expect(await shop.oncall.resume(everything)).toMatchObject({ remaining: { count: 0 } });
    const again = await stop();
    expect(again.http).toBe(201);
    expect(await shop.oncall.stops()).toMatchObject([{ id: again.id }]);
  });

  test('lifting says, before and after, which stops remain', async () => {
    const [own, everything, notes, unrelated] = [
      await shop.oncall.stop({ agent: 'support-bot' }),
      await shop.oncall.stop(),
      await shop.oncall.stop({ action: 'set_note' }),
      await shop.oncall.stop({ agent: 'second-bot' }),
    ];
    const page = await open('oncall', '/inbox/stops');
    const card = page.locator(`#${own.id}`);
    await card.getByText('Resume…').click();
    await textOf(card).toMatch(new RegExp(`will stay stopped, because of:\\s+${everything.id}: All writes`));
    expect(await card.innerText()).not.toContain('will run');
    expect(await seriousFaults(page)).toEqual([]);
    await press(card, 'Lift this stop');
    await textOf(card).toMatch(new RegExp(`are still stopped, because of:\\s+${everything.id}`));
    await shop.oncall.resume(everything);
    await textOf(card).toMatch(new RegExp(`unless one of these stops covers them:\\s+${notes.id}`));
    expect(await card.innerText()).not.toContain(unrelated.id);
    await shop.oncall.resume(notes);
    await textOf(card).toContain('Writes that are approved now will run.');
  });

  test("the banner names a stop on everything first, and long targets leave a phone's screen to the page", async () => {
    await shop.oncall.stop();
    for (const filler of ['W', '\u200b', 'long/'])
      await shop.oncall.post('/v1/stops', {
        scope: { agent: 'support-bot', target: `order/${filler.repeat(1000 / filler.length)}x` },
        reason: 'Why.\n'.repeat(200),
      });
    const page = await signedIn('oncall', { viewport: PHONE });
    await page.goto(`${shop.system.url}/inbox/stops`);
    const banner = page.getByRole('region', { name: 'Active stops' });
    expect(await banner.innerText()).toMatch(/^All writes are stopped\..*4 active stops$/s);
    expect((await banner.boundingBox()).height).toBeLessThan(PHONE.height / 3);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
  });

  test('a stop names the write that had already started, also once that has ended and the stop is lifted', async () => {
    const earlier = await shop.reviewer.approve(await shop.refund(shop.bot, shop.order(), 100));
    const [order, later] = [shop.order(), await shop.refund(shop.bot, shop.order(), 100)];
    const { proposal, release } = await holdWrite(order);
    const page = await openDialog('/inbox/history');
    await stopNow(page);
    await sees(page, '1 write had already started, and could not be held back');
    const [ownPage, [stop]] = [page.url(), await shop.oncall.stops()];
    await page.getByRole('link', { name: 'Active', exact: true }).click();
    await textOf(page.locator(`#${stop.id}`)).toMatch(
      new RegExp(`may still take effect.*Pay 700 cents back on ${order.id}`, 's'),
    );

    release();
    await shop.bot.outcome(proposal);
    await shop.oncall.resume(stop);
    await shop.reviewer.approve(later);
    await page.goto(ownPage);
    const counts = await Promise.all(
      [proposal, earlier, later].map((one) => page.locator(`a.title[href="${reviewOf(one)}"]`).count()),
    );
    expect(counts).toEqual([1, 0, 0]);
    expect(await seriousFaults(page)).toEqual([]);
  });

  test("a breaker's evidence is rows that say what was proposed", async () => {
    const [[drafter], order] = [await shop.system.as('drafting-bot'), shop.order()];
    for (let count = 0; count < 5; count++) await shop.refund(drafter, order, 1);
    await expect.poll(shop.oncall.stops).toHaveLength(1);
    const page = await open('reviewer', '/inbox/stops');
    await sees(page, 'Set off by 5 proposals');
    await page.getByRole('link', { name: '2 more' }).click();
    const rows = page.locator('.rows > li', { hasText: /refund_order.*drafting-bot.*denied/is });
    await expect.poll(() => rows.count()).toBe(5);
  });

  test('every stop can be reached page by page, active or lifted, and drills are apart', async () => {
    const ids = await shop.system.inLog(async (log) => {
      const admin = { ...log.signer('admin'), world: REAL_WORLD };
      const set = [];
      for (let at = 0; at < 22; at++)
        set.push(
          await setStop(admin, { scope: { target: `order/${at}` }, by: 'oncall', reason: `Case ${at}.` }),
        );
      return set;
    });
    const page = await open('reviewer', '/inbox/stops');
    async function readPages(selector) {
      const next = page.getByRole('link', { name: 'Next page' });
      const found = await page.locator(selector).allInnerTexts();
      if ((await next.count()) === 0) return found;
      await page.goto(shop.system.url + (await next.getAttribute('href')));
      return [...found, ...(await readPages(selector))];
    }
    expect(await readPages('.stop-card:has(> header .bad) h2')).toEqual(ids.toReversed());

    for (const id of ids) await shop.oncall.resume({ id });
    const drill = await shop.oncall.post('/v1/drills');
    await open('reviewer', '/inbox/stops?show=lifted');
    expect(await seriousFaults(page)).toEqual([]);
    const lifted = await readPages('.stop-card h2');
    expect(lifted.slice(0, ids.length)).toEqual(ids.toReversed());
    await page.getByRole('link', { name: ids[0] }).click();
    await sees(page, 'No write got past this stop');
    await open('reviewer', '/inbox/stops?show=drills');
    expect(await readPages('.stop-card h2')).toEqual([drill.stopId]);
  });
}
