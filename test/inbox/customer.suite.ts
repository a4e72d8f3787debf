import { expect, onTestFinished, test } from 'vitest';
import { useCustomers } from '../notifications/customers.ts';
import { verified, webhook } from '../notifications/receiver.ts';
import { latch } from '../support/target.ts';
import { seriousFaults } from './accessibility.ts';
import { press, sees, useBrowser } from './browser.ts';

export function customerSuite() {
  const { business, receiver, newTask, askForLink, sentLink } = useCustomers(({ notifications }) => {
    notifications.plain = webhook('plain', { requesters: true });
  });
  const { open, stranger } = useBrowser(() => business.system);
  const { order, refund, setNote } = business;
  const onPhone = () => stranger({ viewport: { width: 390, height: 700 } });

  async function openSent(page, proposal) {
    await page.goto(await sentLink(proposal));
    await sees(page, 'Please confirm this request');
  }
  const answersTo = async (proposal) =>
    (await business.reviewer.events(proposal)).flatMap(({ type }) =>
      ['VoteCast', 'ProposalRejected'].includes(type) ? [type] : [],
    );

  test('a notified customer confirms without signing in, follows the request to its end, and cannot answer again', async () => {
    const [{ agent }, paid, page] = [await newTask(), order(), await onPhone()];
    const requests = [];
    page.on('request', (request) => requests.push([request.url().split('#')[0], request.headers().referer]));
    const proposal = await refund(agent, paid, 1500);
    await openSent(page, proposal);
    await sees(page, `Pay 1500 cents back on ${paid.id}`);
    expect(await page.getByRole('link').count()).toBe(0);
    expect(await seriousFaults(page)).toEqual([]);

    await page.getByRole('button', { name: 'Confirm' }).dblclick();
    await sees(page, 'You confirmed. Staff must still approve');
    expect(await answersTo(proposal)).toEqual(['VoteCast']);
    await business.reviewer.approve(proposal);
    await sees(page, 'You confirmed. The request has been carried out.');
    expect(paid.effects()).toHaveLength(1);
    expect(await seriousFaults(page)).toEqual([]);

    await page.reload();
    await sees(page, 'You have already confirmed, so this link cannot be used again.');
    expect(await page.locator('body').innerText()).not.toMatch(/1500|Decline/);
    const ownRequests = requests.filter(([url]) => !url.endsWith('/favicon.ico'));
    for (const [url, referrer] of ownRequests) {
      expect(url).toMatch(/^http:[^?]*\/inbox\/confirm\/[^?]*$/);
      expect(referrer ?? '').toBe('');
    }
  });

  test('a press on a page that is out of date changes nothing, and the page says so', async () => {
    const [{ agent }, page] = [await newTask(), await onPhone()];
    /** Does `meanwhile` after the press, and before the server hears of it. */
    async function pressLate(button, meanwhile) {
      const proposal = await refund(agent, order(), 100);
      await openSent(page, proposal);
      await page.route('**/answer', (route) => meanwhile(proposal).then(() => route.continue()), {
        times: 1,
      });
      await press(page, button);
      return proposal;
    }
    const customer = business.system.withToken(agent.minted.requesterToken);

    const confirmed = await pressLate('Decline', customer.vote);
    await sees(page, 'You have already confirmed, so pressing Decline changed nothing.');
    expect(await answersTo(confirmed)).toEqual(['VoteCast']);

    const replaced = await pressLate('Confirm', ({ id, args, key }) =>
      agent.propose('refund_order', { ...args, amount_cents: 200 }, { key, revises: id }),
    );
    await sees(page, 'Your answer was not recorded. A changed request has taken its place.');
    const { successor } = await business.reviewer.read(replaced);
    expect([await answersTo(replaced), successor.votes]).toEqual([[], []]);

    await pressLate('Confirm', (proposal) => business.reviewer.reject(proposal, 'A known fraudster.'));
    await sees(page, 'This request was not carried out');
    expect(await page.content()).not.toMatch(/fraudster|reviewer/);
  });

  test('when a press or its reply is lost, the page says only what it knows', async () => {
    const [{ agent }, paid, page] = [await newTask(), order(), await onPhone()];
    const proposal = await setNote(agent, paid, 'Leave it at the door.');
    await openSent(page, proposal);
    await page.route('**/answer', (route) => route.abort(), { times: 1 });
    await press(page, 'Confirm');
    await sees(page, 'We could not tell whether your answer arrived.');
    expect(await seriousFaults(page)).toEqual([]);

    const write = latch();
    paid.onWrite((proceed) => write.opened.then(proceed));
    await page.route('**/answer', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(page, 'Confirm');
    await sees(page, 'You confirmed. The request is approved, and is not finished yet.');
    await page.route('**/state', (route) => route.abort());
    await sees(page, 'We cannot be reached just now.');
    write.open();
    await page.unroute('**/state');
    await sees(page, 'The request has been carried out.');
    expect(await page.locator('body').innerText()).not.toMatch(/could not tell|cannot be reached/);
    expect(await answersTo(proposal)).toEqual(['VoteCast']);
  });

  test('a press that is refused while another write to the target is in doubt is said not to be recorded', async () => {
    const [{ agent }, paid, page] = [await newTask(), order(), await onPhone()];
    const [first, second] = [await setNote(agent, paid, 'First.'), await setNote(agent, paid, 'Second.')];
    await openSent(page, second);
    paid.onWrite((proceed) => void proceed());
    await business.system.withToken(agent.minted.requesterToken).vote(first);
    await business.reviewer.until(first, 'unknown');
    await press(page, 'Confirm');
    await sees(page, 'Your answer was not recorded, because this request cannot go ahead just now.');
    expect(await answersTo(second)).toEqual([]);
  });

  test('History names a customer who answered, and finds only what they answered', async () => {
    const { agent } = await newTask({ onBehalfOf: 'zofia' });
    const [answered] = [await setNote(agent, order(), 'Yes.'), await setNote(agent, order(), 'Unanswered.')];
    await business.system.withToken(agent.minted.requesterToken).approve(answered);
    const page = await open('oncall', '/inbox/history?person=zofia');
    await sees(page, 'Approved by the customer zofia.');
    await sees(page, '1 proposal, newest first');
  });

  test("an agent's text stays text, however long, and Decline stays within reach", async () => {
    const [{ agent }, paid, page] = [await newTask(), order({ note: 'Old' }), await onPhone()];
    const note = `</dd><img src=x><button>Confirm</button>\u202e${'W'.repeat(600)}\n${'line\n'.repeat(20)}`;
    const proposal = await setNote(agent, paid, note);
    await openSent(page, proposal);
    await sees(page, '</dd><img src=x><button>Confirm</button>U+202E');
    expect(await page.locator('#question :is(img, button)').count()).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
    const { y, height } = await page.getByRole('button', { name: 'Decline' }).boundingBox();
    expect(y + height).toBeLessThanOrEqual(700);
    expect(await seriousFaults(page)).toEqual([]);

    await page.evaluate('scrollTo(0, document.body.scrollHeight)');
    await press(page, 'Decline');
    await sees(page, 'You declined. The request will not be carried out.');
    expect((await page.getByRole('heading', { name: 'Declined' }).boundingBox()).y).toBeGreaterThanOrEqual(0);
    expect(await agent.read(proposal)).toMatchObject({ status: 'rejected' });
  });

  test('an address that cannot confirm says why, and a whole link then works in the same tab until its deadline', async () => {
    const [{ agent }, page] = [await newTask(), await onPhone()];
    const proposal = await setNote(agent, order(), 'x');
    await page.goto(verified(await receiver.next('plain', proposal)).data.url);
    await sees(page, 'Please give your answer in the app or the conversation');
    expect(await seriousFaults(page)).toEqual([]);

    await page.goto((await sentLink(proposal)).slice(0, -1));
    await sees(page, 'This link does not work');
    await openSent(page, proposal);

    onTestFinished(business.reset);
    await business.reconfigure(({ policy }) => (policy.at(-1).expires = '1s'));
    await sees(page, 'This request has expired');
    expect(await page.getByRole('button').count()).toBe(0);
  });

  test("rotating the approval service's key ends a link, and the requester's token gets another", async () => {
    const [{ agent, customer }, page] = [await newTask(), await onPhone()];
    const proposal = await setNote(agent, order(), 'x');
    await openSent(page, proposal);
    expect(await business.system.local('cluster', 'rotate-key', 'approval')).toMatchObject({ exitCode: 0 });
    await sees(page, 'This link does not work');
    await page.goto((await askForLink(customer, proposal)).url);
    await press(page, 'Confirm');
    await sees(page, 'The request has been carried out.');
  });
}
