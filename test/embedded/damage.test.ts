import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { scrape } from '../operating/scrape.ts';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({
  perCase: true,
  inProcess: true,
  edit(document) {
    document.limits = [{ name: 'notes', actions: ['set_note'], max: 4, window: '2h' }];
    document.breakers = [{ trigger: 'validation_failure', scope: 'agent', threshold: 9 }];
  },
});

const dataFolder = () => join(business.system.folder, '.countersign');
function inDatabase(work) {
  const db = new Database(join(dataFolder(), 'log.db'));
  try {
    return work(db);
  } finally {
    db.close();
  }
}
const sql = (text) => inDatabase((db) => db.exec(text));
const streamLike = (pattern) =>
  inDatabase((db) => db.prepare('SELECT stream FROM events WHERE stream LIKE ?').pluck().get(pattern));
const streamOf = ({ id }) => `operation-${id.split('-')[0]}`;
const remove = (stream) => sql(`DELETE FROM events WHERE stream = '${stream}'`);
const appendGarbage = (stream) =>
  sql(`INSERT INTO events (stream, revision, event)
       SELECT '${stream}', coalesce(max(revision) + 1, 0), 'not JSON' FROM events WHERE stream = '${stream}'`);
const forgetWitness = () =>
  readdirSync(dataFolder()).forEach((name) => name.startsWith('witness') && rmSync(join(dataFolder(), name)));

async function setAside(...args) {
  const result = await business.system.local('set-aside', ...args, '--reason', 'Ticket 7.', '--json');
  expect(result).toMatchObject({ exitCode: 0 });
  return JSON.parse(result.stdout);
}
const write = async (order = business.order(), more?) =>
  business.reviewer.approve(await business.setNote(business.bot, order, 'note', more));
const UNTRUSTED = { http: 500, code: 'untrusted_log' };
const brokenPromises = async () =>
  (await business.system.verify()).faults.filter(({ code }) => /effect|lifecycle/.test(code));

test('a deleted operation holds only its target, and its key is never new, on this host or another', async () => {
  const { system, bot, oncall, order, setNote } = business;
  const paid = order();
  const lost = await write(paid, { key: 'ticket' });
  await write();
  remove(streamOf(lost));

  await system.restart();
  expect(await oncall.get('/readyz')).toMatchObject({ http: 200 });
  expect(await bot.read(lost)).toMatchObject({
    ...UNTRUSTED,
    detail: expect.stringContaining(streamOf(lost)),
  });
  expect(await setNote(bot, paid, 'note', { key: 'ticket' })).toMatchObject(UNTRUSTED);
  expect(await write()).toMatchObject({ status: 'executed' });
  expect(await business.setNote(business.bot, paid, 'note')).toMatchObject({ code: 'target_unresolved' });
  expect((await scrape(system.url, oncall.token)).sum('damaged_streams')).toBe(1);
  expect(system.logs().match(new RegExp(`"level":50.*${streamOf(lost)}`, 'g'))).toHaveLength(1);

  expect(await setAside(streamOf(lost))).toMatchObject({ stopId: null, acceptedRows: { notice: null } });
  expect((await scrape(system.url, oncall.token)).sum('damaged_streams')).toBe(0);
  await system.restart(forgetWitness);
  expect(await setNote(bot, paid, 'note', { key: 'ticket' })).toMatchObject({
    ...UNTRUSTED,
    detail: expect.stringContaining('has been set aside'),
  });
  expect(await write(paid)).toMatchObject({ status: 'executed' });
  // The lost write is the first of the four that the limit allows.
  expect(await setNote(bot, order(), 'fifth')).toMatchObject({ code: 'limit_exceeded' });
  expect(paid.effects()).toHaveLength(2);
  expect(await system.local('audit', 'verify')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(new RegExp(`Set aside with the admin key .*${streamOf(lost)}.*Ticket 7`)),
  });
});

test('every reader of the whole log goes past rows that are no events, and the audit names their streams', async () => {
  const { system, reviewer, oncall } = business;
  const [garbled, unsealed, infinite] = [await write(), await write(), await write()];
  appendGarbage('junk');
  sql(`UPDATE events SET event = 'null' WHERE stream = '${streamOf(garbled)}' AND revision = 1;
       UPDATE events SET payload = '{' WHERE stream = '${streamOf(unsealed)}' AND revision = 0`);
  sql(
    `UPDATE events SET event = replace(event, '"data":{', '"data":{"n":1e999,') WHERE stream = '${streamOf(infinite)}'`,
  );
  await system.restart(forgetWitness);

  const sound = await write();
  expect(sound).toMatchObject({ status: 'executed' });
  expect((await reviewer.wholeList()).items.map(({ id }) => id)).toEqual([sound.id]);
  expect(await oncall.get('/readyz')).toMatchObject({ http: 200 });
  const damagedStreams = ['junk', ...[garbled, unsealed, infinite].map(streamOf).sort()];
  expect(await system.verify()).toMatchObject({ ok: false, effects: 2, damagedStreams });
  system.write('log.jsonl', (await system.local('audit', 'export')).stdout);
  const { stdout } = await system.local('audit', 'verify', 'log.jsonl', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ damagedStreams });
  expect(system.logs()).not.toContain('will try again');
});

test('after the stops are set aside, everything is stopped, and no earlier approval runs', async () => {
  const { system, bot, reviewer, oncall, order, setNote } = business;
  for (const agent of ['support-bot', 'support-bot']) await oncall.resume(await oncall.stop({ agent }));
  await oncall.stop({ action: 'refund_order' });
  const paid = order();
  const approved = await system.whileExecutorsAreDown(async () => {
    const voted = await reviewer.vote(await setNote(bot, paid, 'approved before'));
    appendGarbage('stops');
    expect(await oncall.get('/readyz')).toMatchObject({ http: 503 });
    const { streams, stopId } = await setAside('stops');
    expect(streams).toMatchObject([{ stream: 'stops', successor: 'stops.1' }]);
    expect(await oncall.get('/readyz')).toMatchObject({ http: 200 });
    expect(await oncall.stops()).toMatchObject([{ id: stopId, scope: {} }]);
    await oncall.resume({ id: stopId });
    return voted;
  });
  expect(await bot.outcome(approved)).toMatchObject({ status: 'stopped' });
  expect(await reviewer.approve(await business.refund(bot, paid, 100))).toMatchObject({ status: 'executed' });
  await oncall.stop();
  expect(await write()).toMatchObject({ status: 'stopped' });
  expect(await brokenPromises()).toEqual([]);
});

test('after the tokens are set aside, no earlier token, or approval made with one, counts', async () => {
  const { system, bot, reviewer, order, setNote } = business;
  const approved = await system.whileExecutorsAreDown(async () => {
    const voted = await reviewer.vote(await setNote(bot, order(), 'approved before'));
    remove('tokens');
    await expect.poll(() => bot.read(voted)).toMatchObject(UNTRUSTED);
    await setAside('tokens');
    return voted;
  });
  expect(await reviewer.read(approved)).toMatchObject({ http: 401 });
  const [newBot, newReviewer] = [
    await system.withNewToken('support-bot'),
    await system.withNewToken('reviewer'),
  ];
  expect(await newReviewer.outcome(approved)).toMatchObject({ code: 'token_revoked' });
  expect(await newReviewer.approve(await setNote(newBot, order(), 'new'))).toMatchObject({
    status: 'executed',
  });
});

test('a damaged ledger holds back only its own writes, and says that it may count too little', async () => {
  const { bot, reviewer, oncall, order, refund, setNote } = business;
  await write();
  const ledger = streamLike('limit-%');
  appendGarbage(ledger);
  expect(await setNote(bot, order(), 'limited')).toMatchObject(UNTRUSTED);
  expect(await reviewer.approve(await refund(bot, order(), 100))).toMatchObject({ status: 'executed' });
  await setAside(ledger);
  const [stop] = await oncall.stops();
  expect(stop.reason).toContain('may count too little');
  await oncall.resume(stop);
  expect(await write()).toMatchObject({ status: 'executed' });
});

test('a write with an unknown outcome still holds its target once the damaged hold is set aside', async () => {
  const { oncall, order } = business;
  const paid = order();
  paid.onWrite(() => undefined);
  const unknown = await write(paid);
  expect(unknown).toMatchObject({ status: 'unknown' });
  const hold = streamLike('target-%');
  remove(hold);
  await setAside(hold);
  expect(await business.setNote(business.bot, paid, 'note')).toMatchObject({ code: 'target_unresolved' });
  await oncall.resolve(unknown, 'none');
  expect(await write(paid)).toMatchObject({ status: 'executed' });
});

test('a damaged breaker trips at its next hit, and a damaged activation leaves stops to be set', async () => {
  const { system, bot, oncall } = business;
  await bot.propose('set_note', {});
  appendGarbage(streamLike('breaker-%'));
  await bot.propose('set_note', {});
  expect(await oncall.stops()).toMatchObject([{ scope: { agent: 'support-bot' } }]);

  appendGarbage('configuration');
  expect(await bot.get('/v1/actions')).toMatchObject(UNTRUSTED);
  expect(await oncall.stop()).toMatchObject({ http: 201 });
  await setAside('configuration');
  expect(await bot.get('/v1/actions')).toMatchObject({ code: 'configuration_inactive' });
  await system.topology.reload();
  expect(await bot.get('/v1/actions')).toMatchObject({ http: 200 });
});

test('rows of an unknown stream hold back every write until they are accepted, which stops all', async () => {
  const { system, oncall } = business;
  await oncall.stop({ action: 'set_note' });
  await system.withNewToken('lead');
  await system.restart(async () => {
    remove('stops');
    forgetWitness();
    await expect(system.inLog(() => undefined)).rejects.toThrow('set-aside --missing-rows');
    expect(await system.local('restore')).toMatchObject({
      stderr: expect.stringContaining('no whole backup'),
    });
    expect(await setAside('--missing-rows')).toMatchObject({ acceptedRows: { count: 1 } });
  });
  expect(await write()).toMatchObject({ status: 'stopped' });
  expect(await system.verify()).toMatchObject({
    ok: false,
    setAside: [{ missingRows: 1, reason: 'Ticket 7.' }],
  });
});

test('a new host accepts no missing rows until the operation that the audit names is set aside with them', async () => {
  const { system, bot, oncall, order, setNote } = business;
  const paid = order();
  const lost = await write(paid, { key: 'ticket' });
  await system.withNewToken('lead');
  await system.restart(async () => {
    remove(streamOf(lost));
    forgetWitness();
    const { stderr } = await system.local('set-aside', '--missing-rows', '--reason', 'Why.');
    expect(stderr).toContain(`name them too: ${streamOf(lost)}`);
    await setAside(streamOf(lost), '--missing-rows');
  });
  for (const stop of await oncall.stops()) await oncall.resume(stop);
  expect(await setNote(bot, paid, 'note', { key: 'ticket' })).toMatchObject(UNTRUSTED);
});

test("a person's tokens can be revoked while their sign-ins are damaged", async () => {
  const { system, lead } = business;
  await system.signInLink('lead');
  appendGarbage(streamLike('sign-ins-%'));
  await system.revoke('lead');
  expect(await lead.get('/v1/stops')).toMatchObject({ http: 401 });
});

test('set-aside refuses a sound stream, `trust`, and an order with nothing in it', async () => {
  const refusalOf = async (...args) =>
    (await business.system.local('set-aside', '--reason', 'Why.', ...args)).stderr;
  expect(await refusalOf('tokens')).toContain('finds no damage');
  expect(await refusalOf('tokns')).toContain('finds no damage');
  expect(await refusalOf('trust')).toContain('Restore a backup');
  expect(await refusalOf('--missing-rows')).toContain('No rows are missing');
  expect(await refusalOf()).toContain('Name a stream');
  expect(await business.system.verify()).toMatchObject({ ok: true, setAside: [] });
});

test('a process whose view keeps failing to follow the log is not ready, until it follows again', async () => {
  const { oncall, bot, order, setNote } = business;
  const view = new Database(join(dataFolder(), 'views-work.db'));
  onTestFinished(() => view.close());
  view.exec("CREATE TRIGGER jam BEFORE INSERT ON open_work BEGIN SELECT raise(FAIL, 'jammed'); END");
  await setNote(bot, order(), 'waits');
  await expect.poll(() => oncall.get('/readyz')).toMatchObject({ http: 503, code: 'not_following' });
  view.exec('DROP TRIGGER jam');
  await expect.poll(() => oncall.get('/readyz')).toMatchObject({ http: 200 });
});
