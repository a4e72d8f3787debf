import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cautionsAbout, migrate, openPostgresStore } from '@countersign/store';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { newStream, storedEvent } from '../../packages/store/src/store.contract.ts';
import { findOpensslFault, selfSigned } from '../kafka/certificates.ts';
import { runCommand } from '../support/command.ts';
import { hasPostgres, startPostgres } from '../support/postgres-server.ts';
import { newSchema, urlFor } from '../support/postgres.ts';
import { describeOnPostgres, hostsOf, newLog, openStore, sqlAs } from './harness.ts';

const refusal = (text) => ({ name: 'InputError', message: expect.stringContaining(text) });
const prepareStore = (url, ...args) =>
  runCommand(['cluster', 'prepare-store', ...args], { env: { COUNTERSIGN_STORE: url } });

describeOnPostgres('roles and tables', () => {
  test('a limited role appends, and has no way to change, delete or place an event', async () => {
    const { url, schema } = await newLog();
    const store = await openStore(url);
    expect(await store.append([storedEvent(newStream(), 0, 'private')])).toBe('appended');
    for (const sql of [
      `UPDATE ${schema}.events SET event = ''`,
      `DELETE FROM ${schema}.events`,
      `TRUNCATE ${schema}.events`,
      `INSERT INTO ${schema}.events VALUES (9, 'stops', 0, 'id', '{}')`,
      `UPDATE ${schema}.payloads SET payload = ''`,
      `UPDATE ${schema}.origin SET is_synchronous = true`,
      `DROP TABLE ${schema}.events`,
      `CREATE TABLE ${schema}.other ()`,
    ])
      await expect(sqlAs(url, sql), sql).rejects.toMatchObject({ code: '42501' });
    expect(await cautionsAbout(store.server)).not.toContainEqual(expect.stringContaining('could change'));
  });

  test('one role may do it all: processes that start together make the tables once, and are told of the risk', async () => {
    const schema = newSchema();
    const url = urlFor(inject('postgres'), 'owner', schema);
    await expect(openStore(url, { readOnly: true })).rejects.toMatchObject(refusal('There is no log in'));
    const [store] = await Promise.all([1, 2, 3, 4].map(() => openStore(url)));
    expect(await cautionsAbout(store.server)).toContainEqual(
      expect.stringContaining('could change or delete'),
    );
    await expect(sqlAs(url, `DELETE FROM ${schema}.events`), 'by accident').rejects.toMatchObject({
      code: '42501',
    });
  });

  test('a later migration runs once, a role that may not run it says what to do, and an older release refuses', async () => {
    const log = await newLog();
    const [owner, service] = [await openStore(log.urlFor('owner')), await openStore(log.url)];
    const first = {
      name: 'extra',
      migrations: ['CREATE TABLE countersign.extra AS SELECT 1 AS runs'],
      grants: [],
    };
    const second = {
      ...first,
      migrations: [...first.migrations, 'UPDATE countersign.extra SET runs = runs + 1'],
    };
    await migrate(owner.server, first);
    await expect(migrate(service.server, second)).rejects.toMatchObject(
      refusal('prepare-store --for service'),
    );
    await Promise.all([migrate(owner.server, second), migrate(owner.server, second)]);
    await migrate(service.server, second);
    expect(await log.sql('SELECT runs FROM countersign.extra')).toEqual([{ runs: 2 }]);
    await expect(migrate(service.server, first)).rejects.toMatchObject(refusal('A newer Countersign'));
  });

  test('a role for some services gets only their rights, whatever it is called and whatever it had', async () => {
    const log = await newLog();
    const role = 'countersign.pro"poser';
    await log.sql(
      `DO $$ BEGIN EXECUTE format('CREATE ROLE %I LOGIN PASSWORD ''x''', 'countersign' || '.pro"poser'); END $$`,
    );
    const url = log.url.replace('service:service-password', `${encodeURIComponent(role)}:x`);
    await expect(openStore(url)).rejects.toMatchObject(refusal('refused this role a right'));
    await prepareStore(log.urlFor('owner'), '--for', role);
    await (await openStore(url)).requireRightToErase();
    expect(await prepareStore(log.urlFor('owner'), '--for', role, '--only', 'proposer')).toMatchObject({
      exitCode: 0,
    });
    const store = await openStore(url);
    expect(await store.append([storedEvent(newStream(), 0)])).toBe('appended');
    await expect(store.requireRightToErase()).rejects.toMatchObject(refusal('may not delete payloads'));
    await expect(store.acceptRollback()).rejects.toMatchObject(refusal('refused this role a right'));
    await expect(sqlAs(url, `UPDATE ${log.schema}.search_proposals SET status = ''`)).rejects.toMatchObject({
      code: '42501',
    });
  });

  test('an auditor needs only to read three tables', async () => {
    const log = await newLog();
    const stored = storedEvent(newStream(), 0, 'private');
    await (await openStore(log.url)).append([stored]);
    await log.sql(`
      CREATE ROLE auditor LOGIN PASSWORD 'auditor-password';
      GRANT USAGE ON SCHEMA ${log.schema} TO auditor;
      GRANT SELECT ON countersign.events, countersign.payloads, countersign.migrations TO auditor`);
    const store = await openStore(log.urlFor('auditor'), { readOnly: true });
    const events = (await store.readAll(undefined, 9)).map(({ event }) => event);
    expect([await store.attachPayloads(events), await store.findLoss()]).toEqual([[stored], undefined]);
  });

  test.each([
    ['owner', ['--for', 'nobody'], 'has no role nobody'],
    ['owner', ['--for', 'owner'], 'owns the tables'],
    ['owner', ['--only', 'policy'], '--only goes with --for'],
    ['service', ['--for', 'service'], 'as the role that owns'],
  ])('prepare-store as %s with %j is refused', async (role, args, message) => {
    const { stderr, exitCode } = await prepareStore((await newLog()).urlFor(role), ...args);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
  });

  test('a wrong password, database or encoding is named, and a server that is away is only an outage', async () => {
    const log = await newLog();
    await log.sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    const openWith = (from, to) => openStore(log.url.replace(from, to)).catch((error) => error);
    const wrongPassword = await openWith('service-password', 'hunter2');
    expect(wrongPassword).toMatchObject(refusal('refused the user name or password'));
    expect(wrongPassword.message).not.toContain('hunter2');
    expect(await openWith('/postgres?', '/absent?')).toMatchObject(refusal('has no such database'));
    expect(await openWith('/postgres?', '/latin?')).toMatchObject(refusal('LATIN1'));
    expect(await openWith(/$/, '&sslmode=require')).toMatchObject(refusal('offers no TLS'));
    expect(await openWith(/:\d+\//, ':1/')).toMatchObject({ name: 'StoreUnavailableError' });
  });
});

describeOnPostgres(
  'over TLS',
  () => {
    let server, folder, certificate;
    beforeAll(async () => {
      certificate = selfSigned('postgres');
      const files = { 'server.crt': certificate.cert, 'server.key': certificate.key };
      server = await startPostgres({
        files,
        settings: { ssl: 'on', listen_addresses: '127.0.0.1,127.0.0.2' },
      });
      await server.createRoles();
      folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
      writeFileSync(join(folder, 'ca.pem'), certificate.cert);
    });
    afterAll(async () => {
      await server.stop();
      rmSync(folder, { recursive: true });
    });
    const urlWith = (query) => `${urlFor(hostsOf(server), 'owner', 'log')}&${query}`;
    const trusting = () => urlWith(`sslrootcert=${join(folder, 'ca.pem')}`);

    test('a trusted certificate encrypts every connection', async () => {
      const store = await openPostgresStore(trusting());
      onTestFinished(() => store.close());
      await store.append([storedEvent(newStream(), 0)]);
      const sql =
        "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'owner'";
      expect(await server.sql(sql)).toEqual([{ ssl: true }]);
    });

    test('a certificate of another authority, or for another host, is refused at once', async () => {
      const elsewhere = trusting().replace('127.0.0.1', '127.0.0.2');
      for (const url of [urlWith('sslmode=require'), elsewhere])
        await expect(openStore(url)).rejects.toMatchObject(refusal('certificate that is not trusted'));
      expect(await (await openStore(`${elsewhere}&sslmode=verify-ca`)).read('stops')).toEqual([]);
    });
  },
  hasPostgres && !findOpensslFault() ? undefined : "PostgreSQL's server and openssl",
);
