import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { inProcessTopology } from '../support/in-process.ts';
import { startServing } from '../support/program.ts';
import { latch } from '../support/target.ts';

describe('a server', () => {
  const business = useBusiness({ killable: true });
  beforeEach(business.reset);
  const { order, refund, setNote } = business;
  const inData = (...names) => join(business.system.folder, '.countersign', ...names);

  test('a reload that fails keeps the old configuration, and one that works needs no restart', async () => {
    const { system, bot } = business;
    await system.runAsProgram();
    await system.reconfigure(
      business.configWith(({ policy }) => policy.push({ name: 'typo', then: 'deni' })),
    );
    expect(system.logs()).toMatch(/countersign\.yaml:\d+:\d+: policy\.4\.then: must be allow or ask or deny/);
    expect(await refund(bot, order(), 100)).toMatchObject({ status: 'pending' });

    await business.reconfigure(({ policy }) =>
      policy.push({ name: 'freeze', then: 'deny', message: 'We are closed.' }),
    );
    expect(await refund(bot, order(), 100)).toMatchObject({
      code: 'policy_denied',
      message: 'We are closed.',
    });
  });

  test('a service that holds another configuration is unready and takes no work, but can still stop writes', async () => {
    const { system, target, bot, oncall } = business;
    system.write(
      'other.yaml',
      business.configWith((document) => (document.policy = [{ name: 'all', then: 'allow' }])),
    );
    const args = [
      'serve',
      '--port',
      '0',
      '--config',
      'other.yaml',
      '--only',
      'proposer,policy,approval,executor',
    ];
    const other = await startServing(args, { cwd: system.folder, env: target.env });
    onTestFinished(() => other.stop());
    const ask = async (path, { token }, body?) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      const response = await fetch(other.url + path, {
        method: body ? 'POST' : 'GET',
        headers,
        body: JSON.stringify(body),
      });
      return { ...(await response.json()), http: response.status };
    };
    expect(await ask('/healthz', bot)).toMatchObject({ http: 200 });
    expect(await ask('/readyz', bot)).toMatchObject({ http: 503, code: 'configuration_inactive' });
    expect(await ask('/v1/proposals', bot, { action: 'get_order' })).toMatchObject({ http: 503 });
    for (let round = 0; round < 5; round++)
      expect(await refund(bot, order(), 100)).toMatchObject({ status: 'pending' });
    const stop = await ask('/v1/stops', oncall, { reason: 'Now.' });
    expect(await oncall.resume(stop)).toMatchObject({ http: 200, liftedBy: 'oncall' });
    expect(await other.stop()).toBe(0);
  });

  test('a proposer by itself refuses a request with no token, or with a false session', async () => {
    const { system, target } = business;
    const proposer = inProcessTopology({ folder: system.folder, instances: 1 });
    onTestFinished(proposer.close);
    await proposer.start(target.env, ['proposer']);
    const [url] = proposer.urls();
    const statusWith = async (headers) => (await fetch(`${url}/v1/actions`, { headers })).status;
    expect([await statusWith({}), await statusWith({ cookie: 'session=x' })]).toEqual([401, 401]);
  });

  test('a graceful stop lets a write in flight finish and records it', async () => {
    const { system, target, bot, reviewer } = business;
    await system.runAsProgram();
    const [paid, held] = [order(), latch()];
    onTestFinished(held.open);
    paid.onWrite((proceed) => held.opened.then(proceed));
    const proposal = await reviewer.vote(await setNote(bot, paid, 'in flight'));
    await expect.poll(() => paid.writesReceived()).toHaveLength(1);
    const { url } = system;
    const stopped = system.topology.stop('SIGTERM');
    await expect
      .poll(() =>
        fetch(`${url}/healthz`).then(
          ({ ok }) => ok,
          () => false,
        ),
      )
      .toBe(false);
    held.open();
    await stopped;
    await system.topology.start(target.env);
    expect(await bot.read(proposal)).toMatchObject({ status: 'executed' });
  });

  test('deleted or damaged views are rebuilt from the log, with stops and revocations intact', async () => {
    const { system, reviewer, oncall } = business;
    await refund(business.bot, order(), 100);
    const revoked = await system.withNewToken('lead');
    await system.revoke(revoked.token);
    const stop = await oncall.stop({ agent: 'second-bot' });
    const state = async () => [
      await reviewer.wholeList(),
      await oncall.stops(),
      (await revoked.get('/v1/stops')).http,
    ];
    const before = await state();
    expect(before).toMatchObject([
      { items: expect.arrayContaining([expect.anything()]) },
      [{ id: stop.id }],
      401,
    ]);

    const deleteViews = () =>
      readdirSync(inData())
        .filter((name) => name.startsWith('views'))
        .forEach((name) => rmSync(inData(name)));
    await system.restart(deleteViews);
    expect(await state()).toEqual(before);
    await system.restart(
      () => (deleteViews(), writeFileSync(inData('views.db'), 'not a database, only some text')),
    );
    expect(await state()).toEqual(before);
  });

  test('a drill names an executor that does not answer, once', async () => {
    const { system, oncall } = business;
    const drill = async () => JSON.parse((await system.remote(oncall, ['stop', '--drill', '--json'])).stdout);
    await system.runAsProgram();
    await system.crash();
    const first = await drill();
    expect([first.passed, ...new Set(first.executors.map(({ answer }) => answer))]).toEqual([
      false,
      'silent',
      'stopped',
    ]);
    expect(await drill()).toMatchObject({ passed: true, executors: [{ answer: 'stopped' }] });
  });

  test('a log without its keys, or keys without their log, are refused rather than replaced', async () => {
    const { system } = business;
    await system.topology.stop();
    for (const [name, cause] of [
      ['keys', /its keys are not in/],
      ['log.db', /has keys but no log\.db/],
    ]) {
      renameSync(inData(name), inData('aside'));
      const ended = await system.local('serve', '--port', '0');
      renameSync(inData('aside'), inData(name));
      expect(ended).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(cause) });
    }
  });
});

describe('a log that was tampered with', () => {
  const damaged = useBusiness({ inProcess: true });

  test('an approval that was edited in the store has no effect, and is reported', async () => {
    const { system, target, bot, reviewer, order, refund } = damaged;
    const [paid, honest] = [order(), order()];
    await system.topology.stopExecutors(target.env);
    const [proposal, later] = [
      await reviewer.vote(await refund(bot, paid, 111)),
      await reviewer.vote(await refund(bot, honest, 1)),
    ];
    await system.restart(() => {
      const db = new Database(join(system.folder, '.countersign', 'log.db'));
      db.exec(
        `UPDATE events SET payload = replace(payload, '"amount_cents":111', '"amount_cents":4999')`,
      ).close();
    });
    expect(await bot.outcome(later)).toMatchObject({ status: 'executed' });
    expect(await reviewer.read(proposal)).toMatchObject({
      http: 500,
      code: 'untrusted_log',
      detail: expect.stringContaining('altered'),
    });
    await expect.poll(system.logs).toMatch(/cannot be trusted/);
    expect(paid.writesReceived()).toEqual([]);
  });
});
