import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { PROGRAM, run } from '../support/program.ts';
import { filesHolding } from './fixture.ts';

const linesOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A deployment in which a few things have happened. */
function usePast(options?) {
  const business = useBusiness(options);
  const audit = (...args) => business.system.local('audit', ...args);
  const auditJson = async (...args) => JSON.parse((await audit(...args, '--json')).stdout);
  const fetchAs = ({ token }, path) =>
    fetch(`${business.system.url}/v1/audit/${path}`, { headers: { authorization: `Bearer ${token}` } });
  const past = {};
  beforeAll(async () => {
    const { bot, reviewer, oncall, system } = business;
    past.order = business.order({}, 'zelda-order');
    past.note = await reviewer.approve(
      await business.setNote(bot, past.order, 'Zelda moved house', { key: 'note' }),
    );
    past.small = await reviewer.approve(await business.refund(bot, business.order(), 500));
    past.tooLarge = await business.refund(bot, business.order(), 6000);
    past.read = await bot.propose('get_order', { order_id: business.order().id });
    past.stop = await oncall.stop({ action: 'refund_order' });
    past.stopped = await reviewer.approve(await business.refund(bot, business.order(), 2000));
    await oncall.resume(past.stop);
    past.exported = (await audit('export')).stdout;
    system.write('export.jsonl', past.exported);
  });

  return { business, past, audit, auditJson, fetchAs };
}

describe('reading the log', () => {
  const { business, past, audit, auditJson, fetchAs } = usePast({ inProcess: true });

  describe('verify', () => {
    test('passes the log, its export and the server’s export, and says which keys it trusted', async () => {
      const { system, oncall } = business;
      const [local, file, remote, elsewhere] = await Promise.all([
        audit('verify'),
        audit('verify', 'export.jsonl'),
        system.remote(oncall, ['audit', 'verify']),
        run(['audit', 'verify', '-'], { cwd: tmpdir(), input: past.exported }),
      ]);
      const [, fingerprint] = /keyring\.json, fingerprint (\w{32})/.exec(local.stdout);
      for (const result of [local, file, remote]) {
        expect(result).toEqual({
          exitCode: 0,
          stderr: '',
          stdout: expect.stringMatching(/2 effects.*Verified\.\n$/s),
        });
        expect(result.stdout).toContain(fingerprint);
      }
      expect(remote.stdout).toContain("the server's export");
      expect(file.stdout).toContain('keyring.json');
      expect(elsewhere).toMatchObject({
        exitCode: 1,
        stdout: expect.stringMatching(/own keys vouch.*--keys.*with 1 fault/s),
      });
    });

    test('exits non-zero on an edited file, and names the line', async () => {
      business.system.write('edited.jsonl', past.exported.replace('Zelda moved', 'Zelda sold'));
      const line = past.exported.split('\n').findIndex((text) => text.includes('Zelda moved')) + 1;
      const stdout = expect.stringContaining(`FAULT at event ${line - 1}, line ${line}, stream operation-`);
      expect(await audit('verify', 'edited.jsonl')).toMatchObject({ exitCode: 1, stdout });
    });

    test('counts its progress on a terminal', () => {
      const asTerminal = 'data:text/javascript,process.stderr.isTTY = true';
      const args = ['--import', asTerminal, PROGRAM, 'audit', 'verify'];
      const { stderr } = spawnSync(process.execPath, args, {
        cwd: business.system.folder,
        env: {},
        encoding: 'utf8',
      });
      expect(stderr).toMatch(/Verifying: \d+ events/);
    });
  });

  test('only an auditor may use the routes, and a bad query is refused by name', async () => {
    const { bot, reviewer, oncall } = business;
    for (const path of ['export', 'verify', 'replay', 'checkpoint']) {
      expect([(await fetchAs(bot, path)).status, (await fetchAs(reviewer, path)).status]).toEqual([403, 403]);
    }
    expect(await oncall.get('/v1/audit/export?since=yesterday')).toMatchObject({
      http: 400,
      detail: expect.stringContaining('since'),
    });
    expect(await oncall.get(`/v1/audit/replay?proposal=${'0'.repeat(24)}-1`)).toMatchObject({ http: 404 });
    const bare = await (await fetchAs(oncall, 'export?action=set_note&payloads=false')).text();
    expect(bare).toContain(past.note.id);
    expect(bare).not.toMatch(new RegExp(`Zelda|${past.small.id}`));
  });

  test('replay gives an operation’s timeline, and the state and stops as of an event or a time', async () => {
    const { items } = await auditJson('replay', past.stopped.id);
    expect(items.map(({ status }) => status)).toEqual([
      'proposed',
      'pending',
      'pending',
      'approved',
      'stopped',
    ]);
    expect((await audit('replay', past.note.id, '--from', 'export.jsonl')).stdout).toMatch(
      /VoteCast +by reviewer/,
    );

    const during = await auditJson('replay', '--at', `${items[1].number}`);
    expect(during).toMatchObject({
      stops: [{ stopId: past.stop.id }],
      statuses: { executed: 3, denied: 1, pending: 1 },
    });
    const replay = async (query) =>
      linesOf(await (await fetchAs(business.oncall, `replay${query}`)).text()).at(-1).summary;
    expect(await replay(`?at=${items[4].time}`)).toMatchObject({ statuses: { stopped: 1 } });
    expect(await replay('?at=2001-01-01')).toMatchObject({ asOf: null, stops: [] });
    expect(await replay('')).toMatchObject({ stops: [], verification: { ok: true } });
  });

  describe('simulate', () => {
    async function simulate(name, change?) {
      business.system.write(name, business.configWith(change));
      const { stdout } = await business.system.remote(business.oncall, ['audit', 'simulate', name, '--json']);
      return JSON.parse(stdout);
    }

    test('finds no change under the same configuration, and calls no target', async () => {
      const requestCount = business.target.requests.length;
      expect(await simulate('same.yaml')).toMatchObject({ items: [], unchanged: 5, changed: 0, unjudged: 0 });
      expect(business.target.requests).toHaveLength(requestCount);
    });

    test('lists each decision that would change, and each that needs what was not recorded', async () => {
      const { items, unchanged } = await simulate('candidate.yaml', ({ policy, actions, agents }) => {
        policy[2].when = policy[2].when.replace('4000', '1000');
        actions.refund_order.checks.pop();
        actions.set_note.observe.order.bind.push('state');
        actions.set_note.checks = [{ require: '!has(observed.order.state)', else: 'has_state' }];
        agents['support-bot'].actions.shift();
      });
      expect(unchanged).toBe(1);
      const asks = ['2 people with the role finance', 'one person with the role finance'];
      expect(items).toMatchObject([
        { id: past.note.id, unjudged: expect.stringContaining('observed.order.state') },
        { id: past.tooLarge.id, was: { code: 'amount_blocked' }, would: { decision: 'ask' } },
        { id: past.read.id, was: { decision: 'allow' }, would: { decision: 'deny', code: 'unknown_tool' } },
        { id: past.stopped.id, was: { asks: [asks[1]] }, would: { asks } },
      ]);
    });
  });
});

describe('changing the data folder', () => {
  const { business, past, audit, auditJson } = usePast();
  beforeEach(business.reset);

  test('erase removes the text from the log and the views of a running server, and the key stays used', async () => {
    const { bot, reviewer, system } = business;
    const data = join(system.folder, '.countersign');
    expect((await reviewer.get('/v1/proposals?target=order/zelda-order')).items).toHaveLength(1);
    expect(await audit('erase')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('Say what to erase'),
    });
    expect(filesHolding(data, 'zelda-order').join()).toMatch(/log\.db.*views\.db/);

    expect((await audit('erase', '--target', 'order/zelda-*')).stdout).toContain(`Erased ${past.note.id}`);
    expect([...filesHolding(data, 'zelda-order'), ...filesHolding(data, 'Zelda moved')]).toEqual([]);
    expect(JSON.stringify(await reviewer.read(past.note))).not.toMatch(/zelda/i);
    expect(await business.setNote(bot, past.order, 'Zelda moved house', { key: 'note' })).toMatchObject({
      replayed: true,
    });
    expect(past.order.writesReceived()).toHaveLength(1);
    const { stdout } = await audit('verify', '--checkpoint', 'export.jsonl');
    expect(stdout).toMatch(/1 recorded erasure removed \d payloads.*Verified/s);
  });

  test('rebuild refuses views that are in use, and otherwise restores them from the log', async () => {
    const { reviewer, system } = business;
    const before = await reviewer.get('/v1/proposals');
    expect(await audit('rebuild')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Stop it') });
    await system.crash(async () => {
      system.write('.countersign/views.db', 'damaged');
      expect((await auditJson('rebuild')).events).toBeGreaterThan(30);
      expect(filesHolding(join(system.folder, '.countersign'), past.small.id)).toContain('views.db');
    });
    expect(await reviewer.get('/v1/proposals')).toEqual(before);
  });
});
