import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { seriousFaults } from './accessibility.ts';
import { press, reviewOf, sees, useBrowser } from './browser.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

const idsOn = (page) =>
  page.locator('.rows .title').evaluateAll((links) => links.map(({ id }) => id.replace('open-', '')));
const rowOf = (page, { id }) => page.locator(`.rows > li:has(#open-${id})`).innerText();
const dayOf = ({ proposedAt }) => proposedAt.slice(0, 10);

export function listsSuite() {
  // The server runs in this process, and its clock begins in the past.
  let agoMs = 30 * HOUR_MS;
  beforeAll(() => {
    const now = Date.now;
    vi.spyOn(Date, 'now').mockImplementation(() => now() - agoMs);
  });
  afterAll(() => void vi.restoreAllMocks());

  const shop = useBusiness({
    inProcess: true,
    edit({ actions, agents, people, policy }) {
      const { apply, undo, ...note } = actions.set_note;
      actions.manual_note = {
        ...note,
        effect: 'irreversible',
        manual: true,
        recovery: { instructions: 'Ring.' },
      };
      agents['support-bot'].actions.push('manual_note');
      for (const name of ['fay', 'finn']) people[name] = { roles: ['finance'] };
      policy.push({
        name: 'odd-refunds',
        when: "action.name == 'refund_order' && args.amount_cents == 4321",
        then: 'ask',
        role: 'release',
      });
      for (const rule of policy) if (rule.then === 'ask') rule.expires = '48h';
    },
  });
  const { open, signedIn } = useBrowser(() => shop.system);
  const refund = (id, cents, agent = shop.bot) => shop.refund(agent, shop.order({}, id), cents);
  const retire = (document) => delete document.agents['second-bot'];

  const past = {};
  beforeAll(async () => {
    const { bot, reviewer, lead, oncall } = shop;
    past.old = await reviewer.approve(await refund('9001', 100));
    past.late = await refund('9002', 100);
    agoMs = 23 * HOUR_MS + 55 * MINUTE_MS;
    past.edge = await reviewer.approve(await refund('9003', 100));
    agoMs = 50 * MINUTE_MS;
    past.rejected = await refund('9004', 4500);
    past.edited = await refund('9005', 100);
    agoMs = 0;
    vi.restoreAllMocks();
    await reviewer.approve(past.late);
    await (await shop.system.as('fay'))[0].vote(past.rejected);
    await lead.reject(past.rejected, 'No.');
    const args = { order_id: '9005', amount_cents: 50 };
    past.edit = await lead.post(`/v1/proposals/${past.edited.id}/revise?wait=60`, { args });
    past.paid = await reviewer.approve(await refund('1172', 100));
    past.resolved = await reviewer.approve(
      await bot.propose('manual_note', { order_id: shop.order().id, note: 'Hi' }),
    );
    await oncall.resolve(past.resolved, 'done');
    past.invalid = await bot.propose('refund_order', { order_id: '55071', amount_cents: '40.00' });
    past.retired = await refund('11720', 0, (await shop.system.as('second-bot'))[0]);
    await bot.propose('get_order', { order_id: '9001' });
  });

  describe('the queue', () => {
    const queueOf = (name, order, more = '') => open(name, `/inbox?target=order/${order}${more}`);

    test('names the rule that is unmet, and is for those who can meet it', async () => {
      const proposal = await refund('7001', 4321);
      expect(await rowOf(await queueOf('reviewer', 7001), proposal)).toContain(
        'Needs 2 votes from the role finance and 1 vote from the role release.',
      );
      for (const voter of await shop.system.as('fay', 'finn')) await voter.vote(proposal);

      const needed = 'Needs 1 vote from the role release.';
      const page = await queueOf('reviewer', 7001);
      expect([await idsOn(page), await page.locator('.tabs .count').allInnerTexts()]).toEqual([
        [],
        ['0', '1'],
      ]);
      await queueOf('reviewer', 7001, '&show=all');
      expect(await rowOf(page, proposal)).toContain(`${needed} Your vote would not count towards that.`);
      expect(await rowOf(await queueOf('lead', 7001), proposal)).toContain(needed);
      for (const path of [reviewOf(proposal), `/inbox/batch?id=${proposal.id}`])
        expect(await (await open('lead', path)).locator('.needed').first().innerText(), path).toBe(needed);
    });

    test('counts no revoked vote, and asks its voter again', async () => {
      const proposal = await refund('7002', 4500);
      const voter = await shop.system.withNewToken('reviewer');
      await voter.vote(proposal);
      const page = await queueOf('reviewer', 7002);
      expect(await idsOn(page)).toEqual([]);
      expect(await rowOf(await queueOf('lead', 7002), proposal)).toContain('Needs 1 more vote from');

      await shop.system.revoke(voter.token);
      expect(await rowOf(await queueOf('reviewer', 7002), proposal)).toContain('Needs 2 votes from');
      await shop.reviewer.vote(proposal);
      await open('reviewer', reviewOf(proposal));
      expect(await page.locator('.vote').allInnerTexts()).toEqual([
        expect.stringContaining('no longer counts'),
        expect.not.stringContaining('no longer counts'),
      ]);
    });
  });

  describe('History', () => {
    const history = (query) => open('lead', `/inbox/history?${new URLSearchParams(query)}`);
    const namesOf = (ids) => ids.map((id) => Object.keys(past).find((name) => past[name].id === id) ?? id);
    const found = async (query) => namesOf(await idsOn(await history(query)));

    test.each([
      [{ text: 'refund 1172' }, ['paid']],
      [{ text: '#1172' }, ['paid']],
      [{ target: '1172' }, ['paid']],
      [{ text: '55071' }, ['invalid']],
      [{ text: 'fay 9004' }, ['rejected']],
      [{ person: 'reviewer', action: 'manual_note' }, ['resolved']],
      [{ person: 'lead' }, ['edit', 'rejected']],
    ])('finds %j, as the API does', async (query, names) => {
      expect(await found(query)).toEqual(names);
      const { items } = await shop.lead.wholeList(
        String(new URLSearchParams(query)).replace('target', 'inTarget'),
      );
      expect(namesOf(items.map(({ id }) => id))).toEqual(names);
    });

    test('finds a pasted id, and nothing inside one', async () => {
      expect(await found({ text: past.paid.id })).toEqual(['paid']);
      expect(await found({ text: past.paid.id.slice(5, 15) })).toEqual([]);
    });

    test('shows when a proposal was made and who had a part in it', async () => {
      const page = await history({});
      const { proposedAt } = past.resolved;
      expect(await rowOf(page, past.resolved)).toContain(
        `${dayOf(past.resolved)} ${proposedAt.slice(11, 16)} UTC`,
      );
      expect(await rowOf(page, past.resolved)).toContain('Approved by reviewer. Resolved by oncall');
      expect(await rowOf(page, past.rejected)).toContain('fay voted for it. Rejected by lead.');
      expect(await rowOf(page, past.edit)).toContain('Edited by lead.');
      expect(await rowOf(page, past.invalid)).toContain('55071');
    });

    test('filters by whole days in UTC, wherever the browser is', async () => {
      const page = await signedIn('lead', { timezoneId: 'Pacific/Kiritimati' });
      await page.goto(`${shop.system.url}/inbox/history`);
      for (const label of ['Proposed from (UTC)', 'Up to and including (UTC)'])
        await page.getByLabel(label).fill(dayOf(past.old));
      await press(page, 'Filter');
      await page.waitForURL(/from=/);
      const sameDay = Object.keys(past).filter((name) => dayOf(past[name]) === dayOf(past.old));
      expect(namesOf(await idsOn(page)).sort()).toEqual(sameDay.sort());
      expect(await found({ from: dayOf(past.paid), text: '9001', action: 'refund_order' })).toEqual([]);
    });

    test('offers an agent that was removed', async () => {
      await shop.reconfigure(retire);
      onTestFinished(() => shop.reconfigure());
      const page = await history({});
      await page.getByRole('search').getByLabel('Agent').selectOption('second-bot');
      await press(page, 'Filter');
      await page.waitForURL(/agent=second-bot/);
      expect(namesOf(await idsOn(page))).toEqual(['retired']);
    });
  });

  describe('the overview', () => {
    test('counts the decisions of the last 24 hours, edits too, whenever they were proposed', async () => {
      const page = await open('lead', '/inbox/overview');
      // Three were at once, two after 50 minutes and one after 30 hours.
      expect(await page.locator('.figure').allInnerTexts()).toEqual([
        '25 min median of 6 decisions by people',
        '25% of 8 decisions',
      ]);
      for (const heading of ['Time to decision', 'Decided without a person']) await sees(page, heading);
      expect(await page.content()).not.toMatch(/No person has decided|Nothing has been decided/);
    });

    test('links each count to exactly the proposals that it counted', async () => {
      const page = await open('lead', '/inbox/overview');
      const links = await page
        .locator('.bars tr:has(a)')
        .evaluateAll((rows) =>
          rows.map((row) => [row.cells[0].innerText, row.querySelector('a').href, row.cells[1].innerText]),
        );
      const listed = {};
      for (const [label, href, count] of links) {
        await page.goto(href);
        expect((listed[label] = await idsOn(page)), label).toHaveLength(Number(count));
      }
      expect(listed.executed).toEqual([past.resolved.id, past.paid.id, past.edge.id]);
      expect(listed['by people']).toEqual(expect.arrayContaining([past.late.id, past.edited.id]));

      const decidedSince = new Date(Date.now() - 24 * HOUR_MS).toISOString();
      const { items } = await shop.lead.wholeList(`decider=policy&decidedSince=${decidedSince}&reads=false`);
      expect(items.map(({ id }) => id)).toEqual(listed['by checks and policy']);
    });
  });

  test.each([
    ['/history?text=kept&from=31/12/2026', '“31/12/2026” is not a date.'],
    ['/history?text=kept&from=2027-02-01&to=2027-01-31', 'The last day is before the first.'],
    ['/history?text=kept&status=done&agent=suport-bot', 'no status called “done”. There is no agent called'],
    ['/history?text=kept&person=%3F', 'Person needs a letter or a digit.'],
    ['?text=kept&cursor=x', 'The link to this page of the list is damaged.'],
    ['?text=kept&text=twice', 'this link gives both “kept” and “twice”.'],
    ['/overview?period=year', 'There is no period called “year”.'],
  ])('a mistake in %s gets a sentence beside the form, which keeps the rest', async (path, sentence) => {
    const page = await open('lead', `/inbox${path}`);
    expect(await page.locator('#filter-mistakes').innerText()).toContain(sentence);
    expect(await idsOn(page)).toEqual([]);
    if (path.includes('kept')) expect(await page.locator('#search').inputValue()).toBe('kept');
  });

  test('the lists fit a phone and have no serious fault', async () => {
    const page = await signedIn('lead', { viewport: { width: 390, height: 800 } });
    for (const path of ['history?period=week', 'history?from=x', 'overview']) {
      await page.goto(`${shop.system.url}/inbox/${path}`);
      expect(await seriousFaults(page), path).toEqual([]);
      expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBeLessThanOrEqual(390);
    }
  });
}
