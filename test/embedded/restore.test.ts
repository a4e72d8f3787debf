import { readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({
  killable: true,
  perCase: true,
  edit: (document) => (document.limits = [{ name: 'notes', actions: ['set_note'], max: 99, window: '2h' }]),
});

test('after a restore, a write that ran since the backup does not run again', async () => {
  const { system, bot, reviewer, oncall, order, setNote } = business;
  const [log, backup] = [join(system.folder, '.countersign', 'log.db'), join(system.folder, 'backup.db')];
  await system.runAsProgram();
  const [ran, waited] = [order(), order()];
  const [first, second] = [await setNote(bot, ran, 'once'), await setNote(bot, waited, 'never')];
  const live = new Database(log);
  await live.backup(backup);
  live.close();
  await reviewer.approve(first);
  const handoff = await bot.handOff({});
  const later = JSON.parse((await system.local('token', 'create', 'lead', '--json')).stdout);
  expect(await system.local('restore')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('running Countersign'),
  });

  let until;
  await system.crash(async () => {
    for (const suffix of ['-wal', '-shm']) rmSync(log + suffix, { force: true });
    renameSync(backup, log);
    for (const name of readdirSync(dirname(log)))
      if (name.startsWith('views')) rmSync(join(dirname(log), name));
    expect(await system.local('serve', '--port', '0')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/older copy.*countersign restore/),
    });
    const { unknown, undercountingLimits } = JSON.parse((await system.local('restore', '--json')).stdout);
    expect(unknown).toEqual([second.id, first.id]);
    expect(undercountingLimits).toEqual([{ name: 'notes', until: expect.any(String) }]);
    until = undercountingLimits[0].until;
  });
  expect(Date.parse(until)).toBeGreaterThan(Date.parse(first.proposedAt) + 2 * 3_600_000);
  expect((await oncall.stops())[0].reason).toContain(`The limit notes may count too little until ${until}`);
  expect(await reviewer.vote(first)).toMatchObject({ http: 409, proposalStatus: 'unknown' });
  expect(await reviewer.approve(await setNote(bot, order(), 'new'))).toMatchObject({ status: 'stopped' });

  // The log has forgotten this token, so nobody could find it to revoke it.
  expect(await system.withToken(later.token).read(first)).toMatchObject({ http: 401 });
  expect(await handoff.get('/v1/actions')).toMatchObject({ http: 401 });
  expect(await (await bot.handOff({})).get('/v1/actions')).toMatchObject({ http: 200 });

  await oncall.resume((await oncall.stops())[0]);
  expect(await setNote(bot, ran, 'again')).toMatchObject({
    code: 'target_unresolved',
  });
  expect(await oncall.resolve(first, 'done')).toMatchObject({ status: 'executed' });
  expect(await oncall.resolve(second, 'none')).toMatchObject({ status: 'failed' });
  expect(await reviewer.approve(await setNote(bot, waited, 'now'))).toMatchObject({ status: 'executed' });
  expect([ran, waited].map((paid) => paid.effects().length)).toEqual([1, 1]);
  expect(await system.verify()).toMatchObject({ ok: true });
});

test('a log that is rolled back under a running server makes it unready, and no key is used twice', async () => {
  const { system, bot, reviewer, oncall, order, setNote } = business;
  const [log, backup] = [join(system.folder, '.countersign', 'log.db'), join(system.folder, 'backup.db')];
  const copy = async (from, to) => {
    const db = new Database(from);
    await db.backup(to).finally(() => db.close());
  };
  const paid = order();
  await copy(log, backup);
  await reviewer.approve(await setNote(bot, paid, 'once', { key: 'ticket' }));
  await copy(backup, log);

  const lost = expect.stringContaining('The log has lost events');
  expect(await oncall.get('/readyz')).toMatchObject({ http: 503, detail: lost });
  for (const key of ['ticket', 'another'])
    expect(await setNote(bot, paid, 'twice', { key })).toMatchObject({ code: 'untrusted_log', detail: lost });
  expect(await system.remote(oncall, ['audit', 'verify'])).toMatchObject({ exitCode: 1, stdout: lost });
  expect(paid.effects()).toHaveLength(1);
});
