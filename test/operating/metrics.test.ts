import { describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { CREDENTIALS } from '../support/target.ts';
import { METRICS_ENV, scrape } from './scrape.ts';

describe('two instances, with no metrics token', () => {
  const business = useBusiness({
    inProcess: true,
    perCase: true,
    instances: 2,
    edit: (document) => (document.people.inspector = { roles: ['auditor'] }),
  });
  const scrapeAll = () =>
    Promise.all(business.system.topology.urls().map((url) => scrape(url, business.oncall.token)));
  const total = async (name, labels?) =>
    (await scrapeAll()).reduce((sum, scraped) => sum + scraped.sum(name, labels), 0);
  const gauge = async (name, labels?) =>
    (await scrape(business.system.url, business.oncall.token)).sum(name, labels);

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

  test('only an operator or an auditor may read them', async () => {
    const { system, bot, reviewer } = business;
    const [desk, inspector] = await system.as('desk-bot', 'inspector');
    const { minted } = await desk.handOff({ onBehalfOf: 'anna', requesterToken: true });
    const tokens = [
      null,
      'wrong',
      bot.token,
      desk.token,
      minted.token,
      minted.requesterToken,
      reviewer.token,
    ];
    const refused = await Promise.all(tokens.map((token) => scrape(system.url, token)));
    expect(refused.map(({ http }) => http)).toEqual([401, 401, 403, 403, 403, 403, 403]);
    for (const { text } of refused) expect(text).toContain('COUNTERSIGN_METRICS_TOKEN');

    const scraped = await scrape(system.url, inspector.token);
    expect(scraped).toMatchObject({ http: 200, type: 'text/plain; version=0.0.4; charset=utf-8' });
    expect(scraped.sum('process_cpu_seconds_total')).toBeGreaterThan(0);
    expect(scraped.sum('process_resident_memory_bytes')).toBeGreaterThan(0);
    expect([scraped.sum('ready'), scraped.sum('unreadable_gauges')]).toEqual([1, 0]);
  });
});

describe('with a metrics token', () => {
  const TOKEN = METRICS_ENV.COUNTERSIGN_METRICS_TOKEN;
  const business = useBusiness({
    inProcess: true,
    env: { TARGET_URL: 'http://127.0.0.1:1', ...CREDENTIALS, ...METRICS_ENV },
  });

  test("it opens metrics beside an operator's token, and nothing else", async () => {
    const { system, bot, oncall } = business;
    const tokens = [null, 'wrong', bot.token, oncall.token, TOKEN];
    const replies = await Promise.all(tokens.map((token) => scrape(system.url, token)));
    expect(replies.map(({ http }) => http)).toEqual([401, 401, 403, 200, 200]);
    expect(await system.withToken(TOKEN).get('/v1/proposals')).toMatchObject({ http: 401 });
  });

  test('/readyz tells an agent only whether the process is ready', async () => {
    const { system, bot } = business;
    for (const caller of [system.withToken(), bot])
      expect(await caller.get('/readyz')).toEqual({ http: 200, status: 'ready' });
    expect(await system.withToken(TOKEN).get('/readyz')).toHaveProperty('configuration');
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
