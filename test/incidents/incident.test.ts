import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { HIDDEN_CHARACTER } from '@countersign/core';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { eventsIn } from '../notifications/log.ts';
import { slack, useNotifiedBusiness, verified, webhook } from '../notifications/receiver.ts';
import { latch } from '../support/target.ts';

const AGENTS = ['refunder', 'noter', 'timed', 'busy', 'odd', 'retired'];
const { business, receiver } = useNotifiedBusiness({
  inProcess: true,
  edit(document) {
    const { actions, agents } = document;
    const ownedBy = (owner) => ({
      ...actions.refund_order,
      recovery: { owner, instructions: 'Call the bank.' },
    });
    Object.assign(actions, { team_refund: ownedBy('finance'), lead_refund: ownedBy('lead') });
    for (const name of AGENTS) agents[name] = { actions: Object.keys(actions), targets: ['order/**'] };
    document.policy = [{ name: 'all', then: 'allow' }];
    document.notifications = {
      pager: webhook('pager', { people: ['oncall'] }),
      finance: webhook('finance', { roles: ['finance'] }),
      broken: slack('broken', { people: ['lead'], url: '${UNSET_URL}' }),
    };
  },
});
beforeEach(business.reset);
const { order, refund, setNote } = business;
const agent = async (name) => (await business.system.as(name))[0];
const open = (body, as = business.oncall) => as.post('/v1/incidents', { reason: 'It went wrong.', ...body });
const command = (...args) => business.system.remote(business.oncall, ['incident', ...args]);
const read = (file) => readFileSync(join(business.system.folder, file), 'utf8');
const idsOf = ({ effects }) => effects.map(({ proposalId }) => proposalId);

test('an incident stops the agent, lists its effects, tells their owners and says whom it cannot tell', async () => {
  const bot = await agent('refunder');
  const earlierCount = (await eventsIn(business.system)).length;
  const [paid, slow, lost] = [order(), order(), order()];
  const done = await refund(bot, paid, 100);
  for (const action of ['team_refund', 'lead_refund'])
    await bot.propose(action, { order_id: order().id, amount_cents: 100 });
  await bot.propose('get_order', { order_id: paid.id });
  await refund(bot, paid, -1);
  lost.onWrite((proceed) => void proceed());
  const unknown = await setNote(bot, lost, 'lost');
  const release = latch();
  onTestFinished(release.open);
  slow.onWrite((proceed) => release.opened.then(proceed));
  const flying = refund(bot, slow, 100);
  await expect.poll(() => slow.writesReceived().length).toBe(1);

  const { stdout, exitCode } = await command('--agent', 'refunder', '--stop', '--reason', 'Private reason.');
  release.open();
  expect(exitCode).toBe(0);
  expect(await refund(bot, order(), 100)).toMatchObject({ status: 'stopped' });
  const [, id] = /Opened (\w+): 5 effects/.exec(stdout);
  const report = read(`${id}.md`);
  for (const text of [stdout, report.replaceAll('`', '')]) {
    expect(text).toMatch(new RegExp(`order/${paid.id}[ |]+${done.reference}`));
    expect(text).toContain('A notice to oncall (2 effects) is on its way through pager.');
    expect(text).toMatch(
      /No channel reaches lead \(1 effect\)\. Tell them yourself\.\n.*UNSET_URL is not set/,
    );
    expect(text).toContain('No recovery owner is configured for 1 effect');
  }
  expect(report).toContain(`(\`${unknown.id}\`, unknown)`);
  expect(report).toContain(`(\`${(await flying).id}\`, in flight)`);
  expect(report).toContain('Have finance bill the customer again.');
  expect(statSync(join(business.system.folder, `${id}.md`)).mode & 0o077).toBe(0);

  const [paged, team] = [await receiver.next('pager', { id }), await receiver.next('finance', { id })];
  expect(verified(paged)).toMatchObject({
    type: 'incident.opened',
    data: { owners: ['oncall'], effectCount: 2 },
  });
  expect(verified(team).data).toMatchObject({ owners: ['finance'], effectCount: 1 });
  const events = (await eventsIn(business.system))
    .slice(earlierCount)
    .filter(({ type }) => /StopSet|IncidentOpened/.test(type));
  expect(events).toMatchObject([{ type: 'StopSet' }, { data: { incidentId: id, by: 'oncall' } }]);
  expect(JSON.stringify(events) + paged.body).not.toContain('Private reason');
});

test("the report's corrections run newest first, and what was undone is not offered again", async () => {
  const [bot, noted] = [await agent('noter'), order({ note: 'original' })];
  const [first, second] = [await setNote(bot, noted, 'one'), await setNote(bot, noted, 'two')];
  await command('--agent', 'noter', '--stop', '--out', 'notes.md');
  const undos = [...read('notes.md').matchAll(/^countersign (undo .*)$/gm)].map(([, line]) =>
    line.split(' '),
  );
  expect(undos.map(([, id]) => id)).toEqual([second.id, first.id]);

  for (const args of undos) await business.system.remote(business.oncall, args);
  expect(noted.record.note).toBe('original');
  expect((await open({ agent: 'noter' })).effects.map(({ undo }) => undo)).toEqual(['done', 'done']);
  const undoing = (await open({ action: 'set_note' })).effects.filter(({ undoes }) => undoes);
  expect(undoing.map(({ undo }) => undo)).toEqual(['none', 'none']);
});

test('a time range is about when effects happened, not when they were proposed', async () => {
  const [bot, slow] = [await agent('timed'), order()];
  const early = await refund(bot, order(), 100);
  const release = latch();
  onTestFinished(release.open);
  slow.onRead((proceed) => proceed());
  slow.onRead((proceed) => release.opened.then(proceed));
  const proposed = refund(bot, slow, 100);
  const reads = () => business.target.requests.filter(({ path }) => path.endsWith(`/${slow.id}`)).length;
  await expect.poll(reads).toBe(2);
  const between = Date.now();
  await expect.poll(() => Date.now()).toBeGreaterThan(between);
  release.open();
  const late = await proposed;

  const within = async (range) => idsOf(await open({ agent: 'timed', ...range }));
  expect(await within({ since: new Date(between).toISOString() })).toEqual([late.id]);
  expect(await within({ until: new Date(between).toISOString() })).toEqual([early.id]);
  expect(await within({ since: '2h' })).toEqual([late.id, early.id]);
  expect(await within({ since: '2h', until: '1h' })).toEqual([]);
});

test('every effect is listed, however many batches they take', async () => {
  const bot = await agent('busy');
  const made = await Promise.all(Array.from({ length: 105 }, () => setNote(bot, order(), 'many')));
  const incident = JSON.parse((await command('--agent', 'busy', '--json')).stdout);
  expect(idsOf(incident).sort()).toEqual(made.map(({ id }) => id).sort());
  expect(read(incident.report).match(/^countersign undo/gm)).toHaveLength(105);
});

test('hidden characters reach neither the terminal nor the report, and a report is replaced only on request', async () => {
  await refund(await agent('odd'), order({}, 'a\u202eb'), 100);
  business.system.write('taken.md', 'mine');
  const refused = await command('--agent', 'odd', '--stop', '--out', 'taken.md');
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Nothing was done') });
  expect(read('taken.md')).toBe('mine');
  expect((await business.oncall.stops()).filter(({ scope }) => scope.agent === 'odd')).toEqual([]);

  const { stdout } = await command('--agent', 'odd', '--out', 'taken.md', '--force', '--reason', '\u001b[2J');
  for (const text of [stdout, read('taken.md')]) {
    expect(text).toContain('order/a<U+202E>b');
    expect(text.replaceAll('\n', '')).not.toMatch(HIDDEN_CHARACTER);
  }
});

test.each([
  [{}, 'Say what the incident is about'],
  [{ agent: 'refundr' }, 'Did you mean "refunder"?'],
  [{ since: 'yesterday' }, 'must be a time'],
  [{ since: '2027-01-31T09:00:00' }, 'must be a time'],
  [{ since: '1h', until: '2h' }, 'The range is empty'],
])('%j is refused, and stops nothing', async (body, advice) => {
  const before = await business.oncall.stops();
  expect(await open({ ...body, stop: true })).toMatchObject({
    http: 400,
    detail: expect.stringContaining(advice),
  });
  expect(await business.oncall.stops()).toEqual(before);
});

test('only an operator opens an incident', async () => {
  for (const caller of [business.reviewer, business.bot])
    expect(await open({ since: '1h' }, caller)).toMatchObject({ http: 403 });
});

test('an agent that was removed from the configuration can still be looked into', async () => {
  const done = await refund(await agent('retired'), order(), 100);
  await business.reconfigure(({ agents }) => delete agents.retired);
  expect(idsOf(await open({ agent: 'retired' }))).toEqual([done.id]);
});
