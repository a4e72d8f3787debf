import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launch, press, reviewOf, sees } from '../inbox/browser.ts';
import { edit, lift, reject, signingInByLink, stopAgent } from '../inbox/steps.ts';

/** The pages come from the approval service, and edits and undos go to a proposer, all through nginx over https. */
export function inboxSuite(business, proxy) {
  let browser;
  beforeAll(async () => {
    browser = await launch();
    await business.reconfigure((document) => Object.assign(document, { public_url: proxy.url }));
  });
  afterAll(async () => {
    await browser?.close();
    await business.reconfigure();
  });

  const open = signingInByLink(
    // The certificate is self-signed.
    () => browser.newPage({ ignoreHTTPSErrors: true }),
    () => proxy.url,
    async (name) => (await business.system.local('sign-in', name)).stdout.trim(),
  );

  test('a link signs in with a secure cookie, and a proposal that arrives in the open queue is approved', async () => {
    const order = business.order();
    const page = await open('reviewer', `/inbox?target=order/${order.id}`);
    expect(await page.context().cookies()).toContainEqual(
      expect.objectContaining({
        name: expect.stringMatching(/^__Host-countersign-session/),
        secure: true,
        httpOnly: true,
      }),
    );
    await business.refund(business.bot, order, 1500);
    await page.getByRole('link', { name: `Pay 1500 cents back on ${order.id}` }).click();
    await press(page, 'Approve');
    await sees(page, 'Took effect');
    expect(order.effects()).toHaveLength(1);
  });

  test("a rejection's reason reaches the agent", async () => {
    const proposal = await business.refund(business.bot, business.order(), 100);
    await reject(await open('reviewer', reviewOf(proposal)), 'Ask for a photo.');
    expect(await business.bot.outcome(proposal)).toMatchObject({
      status: 'rejected',
      message: 'Ask for a photo.',
    });
  });

  test('an edit is checked and made by a proposer, and another person approves it', async () => {
    const order = business.order();
    const proposal = await business.refund(business.bot, order, 3000);
    const editor = await open('reviewer', reviewOf(proposal));
    await edit(editor, 'amount_cents', '2000');
    await press(await open('lead', new URL(editor.url()).pathname), 'Approve');
    expect(await business.bot.outcome(proposal)).toMatchObject({ outcome: 'done' });
    expect(order.record.refunded_cents).toBe(2000);
  });

  test('a stop reaches open pages and the executor, and writes run again once it is lifted', async () => {
    onTestFinished(
      async () => void (await Promise.all((await business.oncall.stops()).map(business.oncall.resume))),
    );
    const order = business.order();
    const held = await business.refund(business.bot, order, 100);
    const [reviewer, operator] = [await open('reviewer', reviewOf(held)), await open('oncall', '/inbox')];
    await stopAgent(operator, 'support-bot');
    await sees(reviewer, 'Writes with agent support-bot are stopped.');
    await press(reviewer, 'Approve');
    expect(await business.bot.outcome(held)).toMatchObject({ status: 'stopped' });

    await lift(operator);
    const next = await business.refund(business.bot, order, 200);
    await press(await open('reviewer', reviewOf(next)), 'Approve');
    expect(await business.bot.outcome(next)).toMatchObject({ status: 'executed' });
    expect(order.record.refunded_cents).toBe(200);
  });

  test('an operator resolves an unknown outcome', async () => {
    const order = business.order();
    order.onWrite(() => undefined);
    const proposal = await business.setNote(business.bot, order, 'Lost');
    await business.reviewer.approve(proposal);
    const page = await open('oncall', '/inbox/unknown');
    await page.locator(`a.title[href="${reviewOf(proposal)}"]`).click();
    await page.getByLabel('It had no effect').check();
    await page.getByLabel('How do you know?').fill('The note is unchanged.');
    await press(page, 'Record outcome');
    expect(await business.bot.until(proposal, 'failed')).toMatchObject({ code: 'resolved' });
  });

  test('an operator proposes an undo, and it runs once another person approves it', async () => {
    const order = business.order({ note: 'Old' });
    const proposal = await business.reviewer.approve(await business.setNote(business.bot, order, 'New'));
    const operator = await open('oncall', reviewOf(proposal));
    await operator.getByText('Undo…').click();
    await operator.getByLabel('Why undo it?').fill('Wrong order.');
    await press(operator, 'Propose undo');
    await operator.waitForURL(({ pathname }) => pathname !== reviewOf(proposal));
    await press(await open('reviewer', new URL(operator.url()).pathname), 'Approve');
    await sees(operator, 'Took effect');
    expect(order.effects().map(({ body }) => body.note)).toEqual(['New', 'Old']);
  });
}
