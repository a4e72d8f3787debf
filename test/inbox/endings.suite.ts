import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { finish, proposeJob, start, withPerformedActions } from '../support/performing.ts';
import { seriousFaults } from './accessibility.ts';
import { press, reviewOf, sees, useBrowser } from './browser.ts';

const PHONE = { viewport: { width: 390, height: 700 } };
const FOR_A_MODEL =
  /revises|Propose again|Do not propose|Decided by|limit_exceeded|no_answer|target_unresolved/;

export function endingsSuite() {
  const shop = useBusiness({
    inProcess: true,
    edit(document) {
      withPerformedActions(document);
      document.people.second = { roles: ['operator'] };
      document.actions.answered_note = structuredClone(document.actions.set_note);
      document.actions.answered_note.undo.args.note = '{{ result.note }}';
      document.agents['support-bot'].actions.push('answered_note');
      document.limits = [
        { name: 'one-refund', actions: ['refund_order'], per: '{{ target }}', max: 1, window: '1h' },
      ];
      // Without an observation, one refund does not make the next one stale.
      const { args, target, connection, recovery } = document.actions.refund_order;
      const apply = { post: '/orders/{{ args.order_id }}/refunds', body: { amount_cents: 1 } };
      document.actions.refund_order = {
        description: 'Refund.',
        effect: 'irreversible',
        args,
        target,
        connection,
        apply,
        recovery,
      };
    },
  });
  beforeEach(shop.reset);
  const { open, signedIn } = useBrowser(() => shop.system);
  const note = (order = shop.order(), text = 'new') => shop.setNote(shop.bot, order, text);
  const written = async (order?, text?) => shop.reviewer.approve(await note(order, text));
  const undo = ({ id }) => shop.oncall.post(`/v1/proposals/${id}/undo?wait=60`, { reason: 'A mistake.' });
  const textOf = (page) => page.locator('main').innerText();

  function lost(order = shop.order()) {
    order.onWrite((proceed) => void proceed());
    return written(order);
  }

  async function review(proposal, ...texts) {
    const page = await open('oncall', reviewOf(proposal));
    const text = await textOf(page);
    for (const expected of texts) expect(text).toContain(expected);
    expect(text).not.toMatch(FOR_A_MODEL);
    return page;
  }

  test("what the agent performs says so before the vote, and its outcome is given as the agent's word", async () => {
    const { bot, reviewer, oncall, system } = shop;
    const proposal = await proposeJob(bot, { command: 'deploy' });
    const page = await review(proposal, 'The agent performs this itself.', 'cannot make it run exactly this');
    expect(await textOf(page)).not.toContain('Exact request');
    expect(await seriousFaults(page)).toEqual([]);
    const shown = await system.remote(oncall, ['show', proposal.id]);
    expect(shown.stdout).toMatch(/Performed by +the agent itself\nCaution .*holds the credential/);
    await reviewer.approve(proposal);
    await sees(page, 'when the agent asks to start it');
    await start(bot, proposal);
    await finish(bot, proposal, 'done', 'deployed');
    await sees(page, 'Done, by the report of the agent.');
  });

  test('a write that was approved and then met a limit or a stop names both, here and on the command line', async () => {
    const { bot, reviewer, oncall, order, refund, system } = shop;
    const paid = order();
    const [first, second] = [await refund(bot, paid, 1), await refund(bot, paid, 2)];
    await reviewer.approve(first);
    expect(await reviewer.approve(second)).toMatchObject({
      approvedBy: ['reviewer'],
      endedBy: { kind: 'limit' },
    });
    const page = await review(
      second,
      'Approved by reviewer. Ended by a limit.',
      'one-refund',
      'over a limit',
    );
    expect(await seriousFaults(page)).toEqual([]);
    const { stdout } = await system.remote(oncall, ['show', second.id]);
    expect(stdout).toMatch(/Approved by reviewer\.\nEnding +Ended by a limit\.[^]*Why +A limit has no room/);

    const waiting = await note();
    await oncall.stop();
    await review(await reviewer.approve(waiting), 'Approved by reviewer. Ended by a stop.');
  });

  test('a stale ending is in sight on a phone, and only the agent is told how to propose again', async () => {
    const changing = shop.order();
    const [proposal, page] = [await note(changing, 'long '.repeat(200)), await signedIn('reviewer', PHONE)];
    await page.goto(shop.system.url + reviewOf(proposal));
    changing.change({ note: 'changed meanwhile' });
    await press(page, 'Approve');
    await sees(page, 'Approved by reviewer. Ended by a change.');
    const noticesInSight = () =>
      page.locator('.notice.bad').evaluateAll((notices) =>
        notices
          .filter((notice) => {
            const { top, bottom, height } = notice.getBoundingClientRect();
            return height > 0 && top >= 0 && bottom <= innerHeight;
          })
          .map((notice) => notice.textContent),
      );
    await expect.poll(noticesInSight).toContainEqual(expect.stringContaining('Nothing was done'));
    expect(await page.locator('.badge.good').count()).toBe(0);
    expect(await textOf(page)).not.toMatch(FOR_A_MODEL);
    expect((await shop.bot.read(proposal)).message).toContain('Propose again with `revises`');
  });

  /** Lets `rival` happen after the page has sent its next request to `route`, and before that arrives. */
  const overtake = (page, route, rival) =>
    page.route(`**/v1/proposals/*/${route}*`, (request) => rival().then(() => request.continue()), {
      times: 1,
    });

  test('a resolved write still names its approver, and an opposite outcome is told who recorded what', async () => {
    const [unknown, [second]] = [await lost(), await shop.system.as('second')];
    const page = await review(unknown, 'The target gave no clear answer.');
    await overtake(page, 'resolve', () => second.resolve(unknown, 'done'));
    await page.getByLabel('It had no effect').check();
    await page.getByLabel('How do you know?').fill('I saw nothing.');
    await press(page, 'Record outcome');
    const byWhom = 'Approved by reviewer. Resolved by second, who recorded that it took effect.';
    await sees(page, `were not recorded, because the proposal has already taken effect. ${byWhom}`);
    await sees(page, 'I asked the bank.');

    expect(await second.resolve(unknown, 'done')).toMatchObject({ http: 200 });
    const { effects } = await shop.oncall.post('/v1/incidents', { action: 'set_note', reason: 'A look.' });
    expect(effects[0]).toMatchObject({ approvedBy: ['reviewer'], resolvedBy: 'second' });
  });

  test('a second rejection or comment is not dropped silently', async () => {
    const { reviewer, bot, refund, order } = shop;
    const [rejected, voted] = [await note(), await refund(bot, order(), 4500)];
    const page = await open('reviewer', reviewOf(rejected));
    await overtake(page, 'reject', () => reviewer.reject(rejected, 'Wrong order.'));
    await page.getByText('Reject…').click();
    await page.getByLabel('Reason, which the agent reads').fill('Fraud.');
    await press(page, 'Reject proposal');
    await sees(
      page,
      'its reason were not recorded, because the proposal was already rejected. Rejected by reviewer.',
    );
    expect(await reviewer.reject(rejected, 'Wrong order.')).toMatchObject({ http: 200 });

    await overtake(await open('reviewer', reviewOf(voted)), 'approve', () => reviewer.vote(voted));
    await page.getByLabel('Comment').fill('Check the address first.');
    await press(page, 'Approve');
    await sees(page, 'This comment was not recorded, because you have already voted');
  });

  test('an undo is offered only while it can work, and reads as the operator’s', async () => {
    const noted = shop.order({ note: 'old' });
    const [first, second] = [await written(noted, 'first'), await written(noted, 'second')];
    async function isOffered(write, ...texts) {
      const text = await textOf(await review(write, ...texts));
      return [text.includes('Undo…'), text.includes('An operator can undo it'), /\breversible/.test(text)];
    }
    const [YES, NO] = [true, false].map((answer) => [answer, answer, answer]);
    expect(await isOffered(first, 'could overwrite a later write', second.id)).toEqual(NO);
    expect(await isOffered(second)).toEqual(YES);

    const undoing = await undo(second);
    expect(await isOffered(second, 'An undo has been proposed')).toEqual(NO);
    await review(undoing, 'Undo: ', 'oncall asks to undo a write of support-bot', 'Proposed by an operator');
    for (const path of ['/inbox', '/inbox/history']) {
      const row = (await open('reviewer', path)).locator('li', { hasText: 'Undo: ' });
      expect(await row.innerText()).toContain('undo by oncall');
    }

    await shop.reviewer.approve(undoing);
    expect(await isOffered(second, 'It has been undone')).toEqual(NO);
    expect(await isOffered(first)).toEqual(YES);
    expect(await shop.reviewer.approve(await undo(first))).toMatchObject({ status: 'executed' });
    expect(await isOffered(await shop.reviewer.reject(await note(), 'No.'))).toEqual(NO);
  });

  test('no undo is offered for a write that was resolved by hand, if it needs the answer that was lost', async () => {
    const noted = shop.order({ note: 'old' });
    noted.onWrite((proceed) => void proceed());
    const unknown = await shop.reviewer.approve(
      await shop.bot.propose('answered_note', { order_id: noted.id, note: 'new' }),
    );
    await shop.oncall.resolve(unknown, 'done');
    const page = await review(unknown, 'Resolved by oncall', 'It cannot be undone.');
    expect(await textOf(page)).not.toMatch(/Undo…|An operator can undo it/);
  });

  test('a write that was approved before the outcome became unknown is denied, and keeps its approver', async () => {
    const held = shop.order();
    const [first, second] = [await note(held, 'first'), await note(held, 'second')];
    let drop;
    held.onWrite(() => new Promise((resolve) => (drop = resolve)));
    await shop.reviewer.vote(first);
    await expect.poll(() => drop).toBeDefined();
    await shop.reviewer.vote(second);
    drop();
    await review(
      await shop.reviewer.outcome(second),
      'Approved by reviewer. Ended because of another write.',
    );
    expect(held.writesReceived()).toHaveLength(1);
  });

  test('nobody is asked to approve a write that an unknown outcome would deny', async () => {
    const { reviewer, oncall, order } = shop;
    const held = order();
    const earlier = await note(held, 'earlier');
    const unknown = await lost(held);
    const later = await note(held, 'later');
    expect(await oncall.read(later)).toMatchObject({ code: 'target_unresolved', requirements: [] });
    await review(later, 'Another write to this target had an unknown outcome');

    const page = await open('reviewer', reviewOf(earlier));
    await sees(page, 'cannot be approved until');
    expect(await page.locator('#approve-form').count()).toBe(0);
    const batch = await signedIn('reviewer');
    await batch.goto(`${shop.system.url}/inbox/batch?id=${earlier.id}`);
    expect(await textOf(batch)).toContain('cannot be approved until');
    expect(await reviewer.vote(earlier)).toMatchObject({ http: 409, code: 'target_unresolved' });
    await batch.goto(`${shop.system.url}/inbox?target=${earlier.target}&show=all`);
    expect(await textOf(batch)).toMatch(/For you 0\s+All waiting 1[^]*cannot be approved until/);

    held.change({ note: '' });
    await oncall.resolve(unknown, 'none');
    await sees(batch, 'For you 1');
    await page.locator('#approve-form').waitFor();
    expect(await reviewer.approve(earlier)).toMatchObject({ status: 'executed' });
  });
}
