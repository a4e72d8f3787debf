import { join } from 'node:path';
import { operationStream, PROBES } from '@countersign/core';
import { SqliteSearch } from '@countersign/search';
import { Follower } from '@countersign/views';
import Database from 'better-sqlite3';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { deleteViews } from '../../packages/host/src/views.ts';
import { newLog } from '../audit/fixture.ts';
import { signIn } from '../inbox/session.ts';
import { useBusiness } from '../support/business.ts';
import { latch } from '../support/target.ts';
import { scrape } from './scrape.ts';

describe('a server', () => {
  const business = useBusiness({ inProcess: true });
  beforeEach(business.reset);
  const { order, refund } = business;

  test('with new views does live work at once, and passes no partial answer off as whole', async () => {
    const { system, bot, reviewer, oncall } = business;
    const old = await refund(bot, order(), 100);
    const session = await signIn(system, 'reviewer');
    const headers = { cookie: `${session.cookieName}=${session.token}` };
    const inboxWarns = async () =>
      (await (await fetch(`${system.url}/inbox`, { headers })).text()).includes('may be incomplete');

    const [history, { fillBatch }] = [latch(), Follower.prototype];
    const held = vi.spyOn(Follower.prototype, 'fillBatch').mockImplementation(async function (...args) {
      await history.opened;
      return fillBatch.apply(this, args);
    });
    onTestFinished(() => (history.open(), held.mockRestore()));
    await system.restart(() =>
      system.inLog(async (log) => {
        await log
          .signer('projector')
          .journal.record(PROBES, () => Array(500).fill({ type: 'StoreProbed', data: {} }));
        await deleteViews(log);
      }),
    );

    const live = await reviewer.approve(await refund(bot, order(), 100));
    expect(live).toMatchObject({ status: 'executed' });
    expect(await reviewer.get('/v1/proposals')).toMatchObject({ items: [{ id: live.id }], incomplete: true });
    expect((await system.remote(reviewer, ['list'])).stdout).toContain('may be incomplete');
    expect(await inboxWarns()).toBe(true);
    const partial = await scrape(system.url, oncall.token);
    expect([partial.sum('view_complete'), partial.sum('open_proposals')]).toEqual([0, NaN]);
    expect(await oncall.stop({ agent: 'nobody' })).toMatchObject({
      http: 201,
      inFlight: null,
      warning: expect.stringContaining('may cover nothing'),
    });

    // The old proposal goes stale under an edit that is made while the index lacks it.
    await business.reconfigure(({ actions }) => (actions.refund_order.apply.body.note = 'edited'));
    history.open();
    await bot.until(old, 'stale');
    const whole = await reviewer.get('/v1/proposals');
    expect([whole.items.map(({ id }) => id), whole.incomplete]).toEqual([[live.id, old.id], undefined]);
    expect(await inboxWarns()).toBe(false);
    await expect.poll(async () => (await scrape(system.url, oncall.token)).sum('view_complete')).toBe(2);
  });

  test('whose views are all locked by another process takes proposals, votes and stops, and answers reads', async () => {
    const { system, bot, reviewer, oncall } = business;
    const holders = ['views.db', 'views-work.db', 'views-cursors.db'].map((name) =>
      new Database(join(system.folder, '.countersign', name)).exec('BEGIN IMMEDIATE'),
    );
    const release = () => holders.forEach((holder) => holder.close());
    onTestFinished(release);
    const done = await reviewer.approve(await refund(bot, order(), 100));
    expect(done).toMatchObject({ status: 'executed' });
    expect(await oncall.get('/readyz')).toMatchObject({ http: 200 });
    expect(await reviewer.get('/v1/proposals')).toMatchObject({ http: 200, incomplete: true });
    expect(await oncall.stop()).toMatchObject({ http: 201, inFlight: null });
    release();
    await expect
      .poll(() => reviewer.get('/v1/proposals?limit=1'))
      .toMatchObject({ items: [{ id: done.id }] });
  });

  test('that shares its folder with a late executor leaves it every approved write', async () => {
    const { system, target, bot, reviewer } = business;
    await system.topology.stopExecutors(target.env);
    const approved = [];
    while (approved.length < 20) approved.push(await reviewer.vote(await refund(bot, order(), 100)));
    await system.topology.start(target.env, ['executor']);
    for (const proposal of approved)
      expect(await bot.outcome(proposal)).toMatchObject({ status: 'executed' });
  });
});

describe('the search index', () => {
  function indexOf(log, batchSize?) {
    const { reader } = log.as('approval');
    const search = new SqliteSearch(join(log.folder, 'views.db'), { reader, batchSize });
    onTestFinished(() => search.close());
    const fold = vi.spyOn(reader, 'fold');
    const loadCount = () => fold.mock.calls.filter(([{ name }]) => name.startsWith('operation')).length;
    return { reader, search, loadCount };
  }

  test('loads an operation once, over however many batches it is spread, and not at all if it is in memory', async () => {
    const log = newLog();
    const [known] = [log.history.propose().ask().finish(), log.history.propose().ask().finish()];
    await log.save();
    const { reader, search, loadCount } = indexOf(log, 2);
    await reader.load(operationStream(known.operationId));
    expect((await search.find({ statuses: ['executed'], limit: 5 })).ids).toHaveLength(2);
    expect(loadCount(), 'the one above, and one by the index').toBe(2);
  });

  test('writes large proposals out as they add up, instead of holding a whole batch of them', async () => {
    const log = newLog();
    for (let count = 0; count < 9; count++) log.history.propose({ note: 'x'.repeat(200_000) });
    await log.save();
    const { reader, search } = indexOf(log);
    const [indexedBeforeEachLoad, { read }] = [[], reader.store];
    vi.spyOn(reader.store, 'read').mockImplementation(async function (stream, ...rest) {
      if (stream.startsWith('operation')) indexedBeforeEachLoad.push(await search.count({}));
      return read.call(this, stream, ...rest);
    });
    await search.complete();
    expect([indexedBeforeEachLoad.at(-1), await search.count({})]).toEqual([8, 9]);
  });
});
