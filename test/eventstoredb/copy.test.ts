import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openEventStoreDb, openSqliteStore } from '@countersign/store';
import Database from 'better-sqlite3';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { newStream, storedEvent } from '../../packages/store/src/store.contract.ts';
import { apiClient } from '../support/api-client.ts';
import { useBusiness } from '../support/business.ts';
import { runCommand } from '../support/command.ts';
import { startServing } from '../support/program.ts';
import { EVENT_STORE_NAME, eventStoreForTests } from './index.ts';

describe(`copying an embedded log into ${EVENT_STORE_NAME}`, () => {
  const business = useBusiness();
  const logFile = () => join(cwd, '.countersign/log.db');
  const command = (args, url?) => runCommand(args, { cwd, env: { COUNTERSIGN_STORE: url } });
  const copyTo = ({ url }) => command(['cluster', 'copy-log', '--json'], url);
  let cwd, done, waiting, waitingOrder;

  beforeAll(async () => {
    const { bot, reviewer, order, refund, system } = business;
    done = await reviewer.approve(await refund(bot, order(), 100, { key: 'done' }));
    waiting = await refund(bot, (waitingOrder = order()), 200);
    await system.topology.stop();
  });
  // Each case gets its own copy of the stopped server's folder.
  beforeEach(() => {
    cwd = mkdtempSync(join(tmpdir(), 'countersign-test-'));
    cpSync(business.system.folder, cwd, { recursive: true });
    onTestFinished(() => rmSync(cwd, { recursive: true }));
  });

  async function serve(env?) {
    const serving = await startServing(['serve', '--port', '0'], {
      cwd,
      env: { ...business.target.env, ...env },
    });
    onTestFinished(() => serving.stop());
    return serving;
  }

  async function newServer() {
    const server = await eventStoreForTests();
    const store = await openEventStoreDb(server.url);
    onTestFinished(() => store.close().then(server.stop));
    return { ...server, store };
  }

  async function everythingIn(store) {
    const entries = await store.readAll(undefined, 1000);
    return Promise.all(entries.map(async ({ event }) => (await store.read(event.stream, event.revision))[0]));
  }

  async function embeddedEvents() {
    const store = openSqliteStore(logFile());
    return everythingIn(store).finally(() => store.close());
  }

  test('a log that is being served is not copied', async () => {
    await serve();
    expect(await copyTo(await newServer())).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('Stop every service'),
    });
  });

  test('a store that holds another log is left as it is', async () => {
    const server = await newServer();
    await server.store.append([storedEvent(newStream(), 0)]);
    expect(await copyTo(server)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('empty store'),
    });
    expect(await everythingIn(server.store)).toHaveLength(1);
  });

  test('a copy that lacks a payload does not verify', async () => {
    const server = await newServer();
    for (const { event } of await embeddedEvents()) await server.store.append([{ event }]);
    expect((await copyTo(server)).stderr).toContain('its private payload is missing from the copy');
  });

  test('an altered event does not verify, and the original is kept', async () => {
    const db = new Database(logFile());
    db.prepare('UPDATE events SET event = replace(event, ?, ?)').run('"oncall"', '"mallory"');
    db.close();
    expect((await copyTo(await newServer())).stderr).toContain('its signature does not match');
    expect(existsSync(logFile())).toBe(true);
  });

  test('an interrupted copy is finished in order, and tokens, keys and waiting proposals carry on there', async () => {
    const [server, events] = [await newServer(), await embeddedEvents()];
    for (const stored of events.slice(0, 6)) await server.store.append([stored]);
    expect(JSON.parse((await copyTo(server)).stdout)).toMatchObject({
      copied: events.length - 6 + 1,
      verified: events.length + 1,
    });
    const moving = ['LogMoved', 'LogArrived'].map((type) => ({ event: expect.objectContaining({ type }) }));
    expect(await everythingIn(server.store)).toEqual([...events, ...moving]);
    expect((await command(['serve', '--port', '0'])).stderr).toContain('has keys but no log.db');

    const serving = await serve({ COUNTERSIGN_STORE: server.url });
    const [bot, reviewer] = [business.bot, business.reviewer].map(({ token }) =>
      apiClient(() => serving.url, token),
    );
    expect(await bot.propose(done.action, done.args, { key: 'done' })).toMatchObject({
      id: done.id,
      replayed: true,
    });
    expect(await reviewer.get('/v1/proposals?status=pending')).toMatchObject({ items: [{ id: waiting.id }] });
    expect(await reviewer.approve(waiting)).toMatchObject({ status: 'executed' });
    expect(waitingOrder.effects()).toHaveLength(1);

    await serving.stop();
    const back = await runCommand(['cluster', 'copy-log'], {
      cwd,
      env: { COUNTERSIGN_OLD_STORE: server.url },
    });
    expect(back, 'it can be copied back').toMatchObject({ exitCode: 0 });
    expect((await embeddedEvents()).slice(0, -1)).toEqual(await everythingIn(server.store));
    expect(await command(['audit', 'verify'])).toMatchObject({ exitCode: 0 });
  });
});
