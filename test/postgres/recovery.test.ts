import { readdirSync } from 'node:fs';
import { LogReader } from '@countersign/log';
import { expect, onTestFinished, test } from 'vitest';
import { newStream, storedEvent } from '../../packages/store/src/store.contract.ts';
import { startPostgres } from '../support/postgres-server.ts';
import { newPostgresLog } from '../support/postgres.ts';
import { describeOnPostgres, hostsOf, newLog, openStore } from './harness.ts';
import { newSite, tokensFrom } from './machines.ts';

async function newServer() {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  await server.createRoles();
  return server;
}

/** A log on a primary with a standby. Its URL names both. */
async function newPair() {
  const primary = await newServer();
  const direct = await newPostgresLog(hostsOf(primary));
  const standby = await primary.startStandby();
  onTestFinished(() => standby.stop());
  const urlOn = (...servers) => direct.replace(hostsOf(primary), hostsOf(...servers));
  return { primary, standby, urlOn, url: urlOn(standby, primary) };
}

const appendOne = (store) => store.append([storedEvent(newStream(), 0)]);

describeOnPostgres('fail-over', () => {
  test('to a synchronous standby it needs nobody, even while the old primary still runs', async () => {
    const { primary, standby, url, urlOn } = await newPair();
    await primary.set('synchronous_standby_names', '*');
    const site = await newSite();
    const machine = await site.machine('machine', url).start();
    const [bot, reviewer] = await tokensFrom(machine);
    const refund = await site.refund(machine.as(bot));
    expect(
      await machine.command(['audit', 'verify'], { COUNTERSIGN_STORE: urlOn(standby) }),
      'a standby can be audited',
    ).toMatchObject({ exitCode: 0 });
    await expect(openStore(urlOn(standby))).rejects.toThrow('is a standby');
    await standby.promote();
    // The first machine only reads, so nothing that it is asked to do would fail on the old primary.
    const later = await site.refund((await machine.another('other', urlOn(standby)).start()).as(bot));
    await expect.poll(() => machine.as(bot).read(later)).toMatchObject({ status: 'pending' });
    expect(await machine.as(reviewer).approve(refund)).toMatchObject({ status: 'executed' });
    expect(await machine.readiness()).toMatchObject({ http: 200 });
    expect(refund.order.effects()).toHaveLength(1);
  });

  test('to a standby that was behind, it stops writes even on a machine that never saw what was lost', async () => {
    const { primary, standby, url } = await newPair();
    const site = await newSite();
    const lost = await site.machine('lost', url).start();
    const [bot, reviewer, oncall] = await tokensFrom(lost);
    const refund = await site.refund(lost.as(bot));
    const [{ lsn }] = await primary.sql('SELECT pg_current_wal_lsn() AS lsn');
    await expect
      .poll(() => standby.sql('SELECT pg_last_wal_replay_lsn() >= $1 AS has', [lsn]))
      .toEqual([{ has: true }]);
    await standby.promote();
    // Only the old primary learns of this write.
    await lost.as(reviewer).approve(refund);
    await lost.stop();
    await primary.crash();
    expect(refund.order.effects()).toHaveLength(1);

    const survivor = lost.another('survivor');
    await expect(survivor.start()).rejects.toThrow('promoted from a standby');
    const restored = JSON.parse((await survivor.command(['restore', '--json'])).stdout);
    expect(restored.unknown).toEqual([refund.id]);
    await survivor.start();
    await survivor.as(oncall).resume({ id: restored.stopId });
    expect(await survivor.as(reviewer).approve(await site.refund(survivor.as(bot)))).toMatchObject({
      status: 'executed',
    });
    expect(refund.order.effects()).toHaveLength(1);
  });
});

describeOnPostgres('a log that loses its end without any other sign', () => {
  const LOSE_THE_END = 'DELETE FROM countersign.events WHERE position > 1';

  test('whoever saw the end tells the others, even after other events have taken its positions', async () => {
    const log = await newLog();
    const [saw, neverSaw] = [await openStore(log.url), await openStore(log.url)];
    for (const store of [neverSaw, saw, saw]) await appendOne(store);
    await log.sql(LOSE_THE_END);
    for (let count = 0; count < 5; count++) await appendOne(neverSaw);
    expect(await neverSaw.findLoss()).toBeUndefined();
    expect(await saw.readAll(undefined, 9)).toEqual(await neverSaw.readAll(undefined, 9));
    await neverSaw.readAll(await neverSaw.head(), 1);
    for (const store of [saw, neverSaw, await openStore(log.url)])
      expect((await store.findLoss()).message).toContain('an event that a process had seen is gone');
  });

  test('a running machine starts no write, is unready, and still takes a stop', async () => {
    const [site, log] = [await newSite(), await newLog()];
    const machine = await site.machine('machine', log.url).start();
    const [bot, reviewer, oncall] = await tokensFrom(machine);
    const [kept, lost] = [await site.refund(machine.as(bot)), await site.refund(machine.as(bot))];
    await log.sql(`DELETE FROM countersign.events WHERE position >=
      (SELECT min(position) FROM countersign.events WHERE stream = 'operation-${lost.id.split('-')[0]}')`);
    expect(await machine.as(reviewer).approve(kept)).toMatchObject({ code: 'untrusted_log' });
    expect(await machine.readiness()).toMatchObject({ http: 503 });
    expect(await machine.as(oncall).stop()).toMatchObject({ http: 201 });
    expect(kept.order.effects()).toEqual([]);
  });

  test('rows that are deleted from its middle are counted', async () => {
    const log = await newLog();
    const store = await openStore(log.url);
    for (let count = 0; count < 4; count++) await appendOne(store);
    await log.sql('DELETE FROM countersign.events WHERE position IN (2, 3)');
    expect(await store.countMissingRows(true)).toBe(2);
    expect((await new LogReader(store).findLoss()).message).toContain('rows were deleted from');
  });
});

describeOnPostgres('backup and restore', () => {
  test('a dump that is put back is not served until `restore` has run, even on a new machine', async () => {
    const [site, server] = [await newSite(), await newServer()];
    const machine = await site
      .machine('machine', await newPostgresLog(hostsOf(server), 'countersign'))
      .start();
    const [bot, reviewer, oncall] = await tokensFrom(machine);
    const refund = await site.refund(machine.as(bot));
    await server.client(
      'pg_dump',
      ...'--format=custom --schema=countersign --file=log.dump postgres'.split(' '),
    );
    await machine.as(reviewer).approve(refund);
    await machine.stop();
    await server.sql('DROP SCHEMA countersign CASCADE');
    await server.client('pg_restore', ...'--single-transaction --dbname=postgres log.dump'.split(' '));

    await expect(machine.start()).rejects.toThrow('countersign restore');
    const fresh = machine.another('fresh');
    await expect(fresh.start()).rejects.toThrow('restored from a dump');
    const restored = JSON.parse((await fresh.command(['restore', '--json'])).stdout);
    expect(restored.unknown).toEqual([refund.id]);
    const viewsOf = ({ data }) => readdirSync(data).filter((name) => name.startsWith('views'));
    expect(viewsOf(machine)).not.toEqual([]);
    await machine.command(['token', 'list']);
    expect(viewsOf(machine), 'other events have the positions that they had reached').toEqual([]);
    await Promise.all([machine.start(), fresh.start()]);
    await machine.as(oncall).resume({ id: restored.stopId });
    expect(await fresh.as(reviewer).approve(await site.refund(machine.as(bot)))).toMatchObject({
      status: 'executed',
    });
    expect((await fresh.as(reviewer).wholeList()).items).toHaveLength(2);
    expect(refund.order.effects()).toHaveLength(1);
    expect(await machine.command(['audit', 'verify'])).toMatchObject({ exitCode: 0 });
  });
});
