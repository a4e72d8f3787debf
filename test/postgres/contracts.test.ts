import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createPostgresBus, TOPICS } from '@countersign/bus';
import { cautionsAbout, openPostgresStore } from '@countersign/store';
import { afterAll, beforeAll, expect, inject, onTestFinished, test, vi } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { describeBusContract, message } from '../../packages/bus/src/bus.contract.ts';
import { describeStoreContract, newStream, storedEvent } from '../../packages/store/src/store.contract.ts';
import { hasPostgres, serverFolder, whenUp } from '../support/postgres-server.ts';
import { describeOnPostgres, newLog, openStore, sqlAs } from './harness.ts';

const busOn = async (url) => createPostgresBus((await openStore(url)).server, { error: vi.fn() });

/** Each member, and the publisher, has connections of its own, as a separate process would. */
async function busBetweenProcesses(url) {
  const buses = [await busOn(url)];
  return {
    ...buses[0],
    async subscribe(subscription) {
      buses.push(await busOn(url));
      await buses.at(-1).subscribe(subscription);
    },
    close: () => Promise.all(buses.map((bus) => bus.close())),
  };
}

function describeContracts(name, urlOf) {
  describeStoreContract(name, () => openPostgresStore(urlOf()));
  describeBusContract(`the bus on ${name}`, () => busBetweenProcesses(urlOf()));
}

describeOnPostgres('PostgreSQL, under a limited role', () => {
  let log;
  beforeAll(async () => void (log = await newLog()));
  describeContracts('PostgreSQL', () => log.url);
  describeBusContract('the bus within one process', () => busOn(log.url));

  test("another process's append is announced, and is not only found by looking", async () => {
    const [writer, { server }] = [await openStore(log.url), await openStore(log.url)];
    onTestFinished(server.announcements.waiterFor('log').end);
    await expect.poll(() => server.announcements.isListening).toBe(true);
    const emit = vi.spyOn(server.announcements.subjects, 'emit');
    await writer.append([storedEvent(newStream(), 0)]);
    await expect.poll(() => emit.mock.calls).toEqual([['log']]);
  });

  test('a member that has fallen silent gets no more messages', async () => {
    const [publisher, member, received] = [await busOn(log.url), await busOn(log.url), []];
    onTestFinished(() => member.close());
    await member.subscribe({
      topic: TOPICS.executions,
      group: 'executor',
      onMessage: (one) => received.push(one),
    });
    await log.sql(
      `INSERT INTO countersign.bus_members VALUES ('gone', 'gone', '${TOPICS.executions}', 'executor', now() - interval '5s')`,
    );
    await publisher.publish(
      Array.from({ length: 20 }, (_, index) => message(TOPICS.executions, `${index}`, 0)),
    );
    await expect.poll(() => received).toHaveLength(20);
  });
});

describeOnPostgres(
  'PostgreSQL, where a role begins serializable transactions and does not wait for flushes',
  () => {
    test('writers still take turns without gaps', async () => {
      const log = await newLog();
      await log.sql(`
      CREATE ROLE hasty LOGIN PASSWORD 'hasty-password' IN ROLE service;
      ALTER ROLE hasty SET default_transaction_isolation = 'serializable';
      ALTER ROLE hasty SET synchronous_commit = off;
      CREATE FUNCTION countersign.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        NEW.id := current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation'); RETURN NEW;
      END $$;
      CREATE TRIGGER noting BEFORE INSERT ON countersign.payloads FOR EACH ROW EXECUTE FUNCTION countersign.note()`);
      const stores = await Promise.all([1, 2, 3].map(() => openStore(log.urlFor('hasty'))));
      const write = async (store) => {
        for (let count = 0; count < 10; count++) await store.append([storedEvent(newStream(), 0, 'private')]);
      };
      await Promise.all(stores.map(write));
      expect(
        await log.sql('SELECT id AS settings, max(position), count(*) FROM countersign.payloads GROUP BY id'),
      ).toEqual([{ settings: 'on, read committed', max: '30', count: '30' }]);
    });
  },
);

const env = { PATH: `${process.env.PATH}:/usr/sbin` };
const hasPooler = hasPostgres && !spawnSync('pgbouncer', ['--version'], { env }).error;

describeOnPostgres(
  'PostgreSQL behind PgBouncer, which gives each transaction any of two sessions',
  () => {
    let pooler, folder, url;
    beforeAll(async () => {
      const [[host, port], listenPort] = [inject('postgres').split(':'), await findFreePort()];
      folder = serverFolder();
      const settings = `
[databases]
postgres = host=${host} port=${port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${listenPort}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${folder.write('users', '"service" "service-password"')}
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1`;
      pooler = spawn('pgbouncer', [folder.write('pooler.ini', settings)], {
        ...folder.options,
        env,
        stdio: 'ignore',
      });
      url = (await newLog()).url.replace(`:${port}/`, `:${listenPort}/`);
      await whenUp(() => sqlAs(url, 'SELECT'));
    });
    afterAll(async () => {
      pooler.kill('SIGQUIT');
      await once(pooler, 'exit');
      folder.remove();
    });
    describeContracts('PgBouncer', () => url);

    test('the store says that it will poll, and names a wrong password', async () => {
      expect(await cautionsAbout((await openStore(url)).server)).toContainEqual(
        expect.stringContaining('pooler'),
      );
      await expect(openStore(url.replace('service-password', 'guess'))).rejects.toMatchObject({
        name: 'InputError',
        message: expect.stringContaining('refused the user name or password'),
      });
    });
  },
  hasPooler ? undefined : "PostgreSQL's server and pgbouncer",
);
