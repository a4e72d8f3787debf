import { describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { CREDENTIALS } from '../support/target.ts';
import { scrape } from './scrape.ts';

describe('two instances, with no metrics token', () => {
  const business = useBusiness({ instances: 2 });
  const scrapeAll = () => Promise.all(business.system.topology.urls().map((url) => scrape(url)));
  const total = async (name, labels?) =>
    (await scrapeAll()).reduce((sum, scraped) => sum + scraped.sum(name, labels), 0);
  const gauge = async (name, labels?) => (await scrape(business.system.url)).sum(name, labels);

  test('each decision and outcome is counted once, whichever instance recorded it', async () => {
    const { bot, reviewer, order, refund, system } = business;
    const elsewhere = system.withToken(bot.token, 1);
    await reviewer.approve(await refund(bot, order(), 100, { key: 'once' }));
    await reviewer.reject(await refund(elsewhere, order(), 100), 'No.');
    await refund(bot, order({ state: 'cancelled' }), 100);
    const read = ['get_order', { order_id: order().id }, { key: 'again' }];
    await elsewhere.propose(...read);
    expect(await bot.propose(...read)).toMatchObject({ replayed: true });

    await expect.poll(() => total('outcomes_total', { status: 'executed' })).toBe(2);
    expect(await total('proposals_total')).toBe(4);
    for (const [decision, count] of Object.entries({ allow: 1, ask: 2, deny: 1, approve: 1, reject: 1 }))
      expect(await total('decisions_total', { decision }), decision).toBe(count);
    expect(await total('outcomes_total')).toBe(4);
    for (const [stage, count] of Object.entries({ approval: 2, queue: 1, execute: 2 }))
      expect(await total('wait_seconds_count', { stage }), stage).toBe(count);
    expect(await total('wait_seconds_sum', { stage: 'approval' })).toBeGreaterThan(0);
  });

  test('gauges say what waits, what is unknown and what is stopped', async () => {
    const { bot, reviewer, oncall, order, refund, setNote } = business;
    const silent = order();
    silent.onWrite(() => undefined);
    await refund(bot, order(), 100);
    expect(await reviewer.approve(await setNote(bot, silent, 'Hello'))).toMatchObject({ status: 'unknown' });
    const stop = await oncall.stop({ action: 'categorise' });

    await expect.poll(() => gauge('open_proposals', { status: 'unknown' })).toBe(1);
    expect(await gauge('open_proposals', { status: 'pending' })).toBe(1);
    expect(await gauge('oldest_open_proposal_seconds', { status: 'pending' })).toBeGreaterThan(0);
    expect(await total('stops_set_total', { by: 'person' })).toBe(1);
    expect(await gauge('stops_active')).toBe((await oncall.stops()).length);
    await oncall.resume(stop);
    expect(await gauge('stops_active')).toBe((await oncall.stops()).length);
    await expect.poll(() => gauge('projector_lag_seconds', { cursor: 'views' })).toBe(0);
  });

  test('anyone may read totals and the use of the process, and they name no agent or action', async () => {
    const scraped = await scrape(business.system.url);
    expect(scraped).toMatchObject({ http: 200, type: 'text/plain; version=0.0.4; charset=utf-8' });
    expect(scraped.sum('process_cpu_seconds_total')).toBeGreaterThan(0);
    expect(scraped.sum('process_resident_memory_bytes')).toBeGreaterThan(0);
    expect([scraped.sum('ready'), scraped.sum('unreadable_gauges')]).toEqual([1, 0]);
    expect(scraped.text).not.toMatch(/support-bot|refund_order|set_note/);
  });
});

describe('with a metrics token', () => {
  const TOKEN = 'scraper-5d1c9e';
  const business = useBusiness({
    env: { TARGET_URL: 'http://127.0.0.1:1', ...CREDENTIALS, COUNTERSIGN_METRICS_TOKEN: TOKEN },
  });

  test('nobody reads metrics without it, not even with a token for the API', async () => {
    for (const token of [undefined, 'wrong', business.bot.token, business.oncall.token])
      expect(await scrape(business.system.url, token)).toMatchObject({ http: 401 });
  });

  test("labels hold configured names, and never a caller's text", async () => {
    const { bot, system } = business;
    await bot.propose('planted_first', {});
    await bot.propose('planted_second', {});
    await bot.propose('refund_order', { order_id: 'planted', planted: 'planted' }, { key: 'planted' });

    const { sum, text } = await scrape(system.url, TOKEN);
    const denied = { agent: 'support-bot', status: 'denied' };
    expect(sum('outcomes_total', { ...denied, action: '(unknown)' })).toBe(2);
    expect(sum('outcomes_total', { ...denied, action: 'refund_order' })).toBe(1);
    expect(text).not.toMatch(new RegExp(`planted|${TOKEN}`));
  });
});
