import { afterAll, beforeAll, expect, test } from 'vitest';
import { deploy } from '../support/deployment.ts';
import { seriousFaults } from './accessibility.ts';
import { reviewOf, useBrowser } from './browser.ts';

const CONFIG = `
version: 1
agents: { bot: { actions: [write_file, set_orders], targets: ["file/*"] } }
people: { dana: { roles: [approver] } }
connections:
  drive: { type: files, root: ./drive }
  # No request is sent to it, since it has nothing to observe and no order is approved.
  shop: { type: http, url: "http://127.0.0.1:9" }
actions:
  write_file:
    effect: irreversible
    connection: drive
    args: { type: object, required: [path, text], properties: { path: { type: string }, text: { type: string }, why: { type: string } } }
    target: "file/{{ args.path }}"
    observe: { file: { read: "{{ args.path }}", bind: [content] } }
    summary: "{{ has(args.why) ? args.why : 'Replace ' + args.path }}"
    diff: { before: "{{ observed.file.content }}", after: "{{ args.text }}" }
    apply: { write: "{{ args.path }}", content: "{{ args.text }}" }
    recovery: { owner: dana, instructions: Put the text back. }
  set_orders:
    effect: irreversible
    connection: shop
    args: { type: object, required: [orders, was], properties: { orders: { type: array }, was: { type: array } } }
    target: "file/orders"
    diff: { before: "{{ args.was }}", after: "{{ args.orders }}" }
    apply: { put: /orders, body: { orders: "{{ args.orders }}" } }
    recovery: { owner: dana, instructions: Put the orders back. }
policy:
  - { name: writes, when: "true", then: ask, expires: 1h }
`;

const range = (count, item) => Array.from({ length: count }, (_, index) => item(index));
const rows = (count, isChanged = () => false) =>
  range(count, (at) => `Item ${at + 1} of the price list costs ${isChanged(at) ? 60 : 50} cents\n`).join('');
const order = (id, quantity = 1) => ({
  id: `A-${id}`,
  customer: { name: `Customer ${id}`, address: { street: `${id} Main Street`, city: 'Leeds' } },
  lines: range(3, (at) => ({ sku: `S${at}`, quantity: at === 1 ? quantity : 1 })),
});

export function findingChangesSuite() {
  let system, bot;
  beforeAll(async () => {
    system = await deploy({ config: CONFIG, files: { 'drive/.keep': '' }, inProcess: true });
    [bot] = await system.as('bot');
  });
  afterAll(() => system?.close());
  const { open, signedIn } = useBrowser(() => system);

  let fileCount = 0;
  function proposeText(before, text, more?) {
    const path = `${++fileCount}.txt`;
    system.write(`drive/${path}`, before);
    return bot.propose('write_file', { path, text, ...more });
  }
  const review = async (before, text) => open('dana', reviewOf(await proposeText(before, text)));
  const marks = (page) =>
    Promise.all(['del', 'ins'].map((tag) => page.locator(`.diff ${tag}`).allTextContents()));

  test('one value in a line of 50 KB is marked, not by colour alone, and the rest can be opened', async () => {
    const line = (limit) => range(5000, (at) => `key${at}=${at === 2500 ? limit : 1};`).join('');
    const page = await review(line(100), line(900));
    expect(await marks(page)).toEqual([['100'], ['900']]);
    expect(await page.locator('ins').evaluate((mark) => getComputedStyle(mark).borderBottomStyle)).toBe(
      'solid',
    );
    expect((await page.locator('.diff').innerText()).length).toBeLessThan(1000);
    await page.locator('.diff .added').getByText('unchanged characters').first().click();
    expect(await page.locator('.diff').innerText()).toContain('key1234=1;');
  });

  test('one number in a long paragraph is marked', async () => {
    const prose = 'We will pay what was agreed, and no more. '.repeat(60);
    const page = await review(`${prose}Within 30 days. ${prose}`, `${prose}Within 90 days. ${prose}`);
    expect(await marks(page)).toEqual([['30'], ['90']]);
  });

  test('a block of 40 lines has its words marked, with line numbers and context', async () => {
    const page = await review(
      rows(100),
      rows(100, (at) => at >= 30 && at < 70),
    );
    expect(await marks(page)).toEqual([range(40, () => '50'), range(40, () => '60')]);
    const lists = await page
      .locator('.diff-lines > ol')
      .evaluateAll((all) => all.map((list) => `${list.ariaLabel} ${list.start} ${list.children.length}`));
    expect(lists.slice(0, 3)).toEqual(['Unchanged 28 3', 'Removed 31 1', 'Added 31 1']);
    await page.getByText('27 unchanged lines').first().click();
    expect(await page.locator('.diff').innerText()).toContain('Item 1 of');
  });

  test('700 of 1,500 lines have their words marked', async () => {
    const page = await review(
      rows(1500),
      rows(1500, (at) => at < 1400 && at % 2),
    );
    expect(await marks(page)).toEqual([range(700, () => '50'), range(700, () => '60')]);
    expect(await page.locator('.plan .notice').count()).toBe(0);
  });

  test('a file of 300 KB is compared, and written once it is approved', async () => {
    const proposal = await proposeText(
      rows(7500),
      rows(7500, (at) => at === 4000),
    );
    const page = await open('dana', reviewOf(proposal));
    expect(await marks(page)).toEqual([['50'], ['60']]);
    expect(await page.locator('.diff ol.added').getAttribute('start')).toBe('4001');
    await page.locator('#approve').click();
    expect(await bot.outcome(proposal)).toMatchObject({ status: 'executed' });
  });

  test('a file that is too large to record says so', async () => {
    const page = await review('x'.repeat(4_200_000), 'short');
    expect(await page.locator('.plan').innerText()).toContain('This is not the whole change.');
  });

  test('a comparison that runs out says so', async () => {
    const bits = (seed) => range(1500, (at) => `${Math.imul(at * at * seed, 0x9e3779b1) >>> 31}\n`).join('');
    const page = await review(bits(1), `${bits(77)}0\n`);
    expect(await page.locator('.plan').innerText()).toContain('This comparison is rough.');
  });

  test('JSON in a text is compared by its structure too', async () => {
    const json = (orders) => JSON.stringify({ orders });
    const page = await review(
      json(range(9, order)),
      json([order(77), ...range(9, (at) => order(at, at === 4 ? 5 : 1))]),
    );
    expect(await page.locator('.hunk.added').count()).toBe(2);
    expect(await seriousFaults(page)).toEqual([]);
  });

  test('a foreign letter is pointed out in lists and reviews, and line breaks and other languages are not', async () => {
    const why = 'Pay ex\u0430mple.com\r\nfor 5µm\nTシャツ, счёт';
    const text = `to: billing@ex\u0430mple.com\r\n${rows(40)}`;
    const proposal = await proposeText(`to: billing@example.com\n${rows(40)}`, text, { why });
    const marked = (within) => within.locator('mark:visible').allInnerTexts();
    const letter = '\u0430Cyrillic U+0430';
    const queue = await open('dana', '/inbox');
    expect(await marked(queue.locator(`[id="open-${proposal.id}"]`))).toEqual([letter]);
    const page = await open('dana', reviewOf(proposal));
    for (const part of ['h1', '.diff']) expect(await marked(page.locator(part))).toEqual([letter]);
    expect(new Set(await marked(page))).toEqual(new Set([letter]));
    expect(await seriousFaults(page)).toEqual([]);
  });

  test('a closed fold says that it holds a foreign letter', async () => {
    const orders = [...range(40, (at) => `payee ${at}`), 'ex\u0430mple'];
    const page = await open('dana', reviewOf(await bot.propose('set_orders', { orders, was: [] })));
    const hint = await page
      .getByText('11 more items')
      .evaluate((summary) => getComputedStyle(summary, '::after').content);
    expect(hint).toContain('a letter from another script');
  });

  test('on a phone, 60 nested orders are drawn once, and the decision is one press away', async () => {
    const orders = range(60, (at) => order(at, at === 41 ? 9 : 1));
    const proposal = await bot.propose('set_orders', { orders, was: range(60, (at) => order(at)) });
    const page = await signedIn('dana', { viewport: { width: 390, height: 800 } });
    await page.goto(system.url + reviewOf(proposal));
    const card = (name) => page.locator('.card', { has: page.getByRole('heading', { name }) });
    expect(await card('Exact request').innerText()).toContain('Exactly the argument orders');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
    expect((await page.locator('#approve').boundingBox()).y).toBeLessThan(4 * 800);

    await card('Arguments').getByText('more items').first().click();
    await card('Arguments').getByText('Customer 30').first().scrollIntoViewIfNeeded();
    const isInView = async (locator) => {
      const { y, height } = await locator.boundingBox();
      return y >= 0 && y + height <= 800;
    };
    const link = page.getByRole('link', { name: 'Go to the decision' });
    expect([await isInView(link), await isInView(page.locator('#approve'))]).toEqual([true, false]);
    await link.click();
    await expect.poll(() => isInView(page.locator('#approve'))).toBe(true);
  });
}
