import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { describeOnPostgres, newLog } from './harness.ts';
import { newSite, tokensFrom } from './machines.ts';

describeOnPostgres('the end-to-end suite of this project', () => {
  const business = useBusiness({ inProcess: true });
  test('keeps neither its log nor its index in a file', () => {
    const files = readdirSync(join(business.system.folder, '.countersign'));
    expect(files.filter((name) => /^(log|views(-\w{8})?)\.db$/.test(name))).toEqual([]);
  });
});

describeOnPostgres('two machines and no broker', () => {
  test('a new replica lists all of history from the shared index, and takes over when the first is gone', async () => {
    const [site, log] = [await newSite(), await newLog()];
    const first = await site.machine('first', log.url).start();
    const [bot, reviewer, oncall] = await tokensFrom(first);
    const done = await site.refund(first.as(bot), { key: 'done' });
    await first.as(reviewer).approve(done);
    const waiting = await site.refund(first.as(bot));
    await first.as(reviewer).wholeList();
    await expect(site.machine('keyless', log.url).start()).rejects.toThrow('Copy that folder');

    const indexed = () => log.sql('SELECT xmin, id FROM countersign.search_proposals ORDER BY id');
    const before = await indexed();
    const second = await first.another('second').start();
    expect(await second.as(reviewer).get('/v1/proposals')).toEqual({
      items: [expect.objectContaining({ id: waiting.id }), expect.objectContaining({ id: done.id })],
      next: null,
      http: 200,
    });
    expect([before.length, await indexed()]).toEqual([2, before]);

    const stop = await first.as(oncall).stop();
    expect(await second.as(reviewer).approve(waiting)).toMatchObject({ status: 'stopped' });
    await second.as(oncall).resume(stop);
    const later = await site.refund(first.as(bot));
    await first.stop();
    expect(await second.as(reviewer).approve(later)).toMatchObject({ status: 'executed' });
    expect([done, waiting, later].map(({ order }) => order.effects().length)).toEqual([1, 0, 1]);
    expect(await second.command(['audit', 'verify'])).toMatchObject({ exitCode: 0 });

    await log.sql('DELETE FROM countersign.search_proposals');
    expect(await first.command(['audit', 'rebuild'])).toMatchObject({ exitCode: 0 });
    expect((await second.as(reviewer).wholeList()).items).toHaveLength(3);
  });
});

describeOnPostgres('separate services and no broker', () => {
  test('each has a role of its own, and is woken by the one before it with no projector to sweep', async () => {
    const [site, log] = [await newSite(), await newLog()];
    const admin = site.machine('admin', log.url);
    await admin.command(['activate']);
    await admin.command(['cluster', 'prepare', join(site.folder, 'services')]);
    const services = {};
    for (const name of ['proposer', 'policy', 'approval', 'executor']) {
      await log.sql(`CREATE ROLE ${name} LOGIN PASSWORD '${name}-password'`);
      await admin.command(['cluster', 'prepare-store', '--for', name, '--only', name], {
        COUNTERSIGN_STORE: log.urlFor('owner'),
      });
      services[name] = await site.machine(`services/${name}`, log.urlFor(name)).start([name]);
    }
    const [bot, reviewer] = await tokensFrom(admin);
    const refund = await site.refund(services.proposer.as(bot));
    expect(await services.approval.as(reviewer).wholeList('status=pending')).toMatchObject({
      items: [{ id: refund.id }],
    });
    expect(await services.approval.as(reviewer).approve(refund)).toMatchObject({ status: 'executed' });
    expect(
      Object.values(services).flatMap(({ lines }) => lines.filter((line) => !line.includes('fsync off'))),
    ).toEqual([]);
  });
});

describeOnPostgres('copying a log', () => {
  test('it goes from SQLite to PostgreSQL, to another schema and back, and no old copy can be served', async () => {
    const [site, one, two] = [await newSite(), await newLog(), await newLog()];
    const machine = await site.machine('machine').start();
    const [bot, reviewer] = await tokensFrom(machine);
    const refunds = [
      await site.refund(machine.as(bot)),
      await site.refund(machine.as(bot)),
      await site.refund(machine.as(bot)),
    ];
    for (const [index, to] of [one.url, two.url, undefined].entries()) {
      const from = machine.store;
      await machine.stop();
      machine.store = to;
      const copy = () => machine.command(['cluster', 'copy-log'], { COUNTERSIGN_OLD_STORE: from });
      expect(await copy()).toMatchObject({ exitCode: 0, stderr: '' });
      if (from) {
        expect((await copy()).stdout, 'it may be repeated').toContain('Copied 0 events');
        await expect(machine.another(`stale-${index}`, from).start()).rejects.toThrow(
          'copied to another store',
        );
      } else expect(existsSync(join(machine.data, 'views.db')), 'private text stays behind').toBe(false);
      await machine.start();
      expect(await machine.as(reviewer).approve(refunds[index])).toMatchObject({ status: 'executed' });
    }
    expect(refunds.map(({ order }) => order.effects().length)).toEqual([1, 1, 1]);
    expect(await machine.command(['audit', 'verify'])).toMatchObject({ exitCode: 0 });
  });

  test('no machine serves a store that is empty, half copied or of another log, and the copy can still be finished', async () => {
    const [site, log] = [await newSite(), await newLog()];
    const first = await site.machine('first').start();
    const [bot, reviewer] = await tokensFrom(first);
    const refund = await site.refund(first.as(bot));
    await first.as(reviewer).approve(refund);
    await first.stop();
    first.store = log.url;
    const second = first.another('second');
    async function expectRefusal(text) {
      for (const machine of [first, second]) await expect(machine.start()).rejects.toThrow(text);
      expect((await second.command(['restore'])).stderr).toContain(text);
    }
    await expectRefusal('This store is empty');

    // The copy breaks off after eight events.
    await log.sql(`
      CREATE FUNCTION countersign.lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
      CREATE TRIGGER losing BEFORE INSERT ON countersign.events FOR EACH ROW WHEN (NEW.position > 8) EXECUTE FUNCTION countersign.lose()`);
    expect(await first.command(['cluster', 'copy-log'])).toMatchObject({ exitCode: 1 });
    await expectRefusal('only a part of the log');

    await log.sql(
      'DROP TRIGGER losing ON countersign.events; DELETE FROM countersign.payloads WHERE position > 8',
    );
    expect(await first.command(['cluster', 'copy-log'])).toMatchObject({ exitCode: 0 });
    expect(await (await second.start()).as(reviewer).read(refund)).toMatchObject({ status: 'executed' });
    expect(refund.order.effects()).toHaveLength(1);

    const stranger = site.machine('stranger');
    await stranger.command(['activate']);
    stranger.store = log.url;
    await expect(stranger.start()).rejects.toThrow('belong to another log');
  });

  test('a machine that was left running on the old store records nothing more, and loses nothing', async () => {
    const [site, old, fresh] = [await newSite(), await newLog(), await newLog()];
    const forgotten = await site.machine('forgotten', old.url).start();
    const [bot, reviewer] = await tokensFrom(forgotten);
    const mover = forgotten.another('mover', fresh.url);
    const acknowledged = [];
    const proposing = (async () => {
      for (let refund; (refund = await site.refund(forgotten.as(bot))).id;) acknowledged.push(refund);
    })();
    expect(await mover.command(['cluster', 'copy-log'], { COUNTERSIGN_OLD_STORE: old.url })).toMatchObject({
      exitCode: 0,
    });
    await proposing;
    expect(await forgotten.readiness()).toMatchObject({ http: 503 });
    const last = acknowledged.at(-1);
    expect(await forgotten.as(reviewer).vote(last)).toMatchObject({ http: 503 });
    await mover.start();
    expect(await mover.as(reviewer).approve(last)).toMatchObject({ status: 'executed' });
    expect(last.order.effects()).toHaveLength(1);
  });
});
