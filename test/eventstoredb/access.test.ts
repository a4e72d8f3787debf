import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import nodeTls from 'node:tls';
import { parseEnv, promisify } from 'node:util';
import { InputError, StoreUnavailableError } from '@countersign/core';
import { enforceRetention, eraseMatching } from '@countersign/erasure';
import { LogReader } from '@countersign/log';
import { openEventStoreDb } from '@countersign/store';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { storedEvent } from '../../packages/store/src/store.contract.ts';
import { collect, newLog } from '../audit/fixture.ts';
import { findOpensslFault, selfSigned } from '../kafka/certificates.ts';
import { businessConfig } from '../support/business.ts';
import { runCommand } from '../support/command.ts';
import { startStandIn } from './index.ts';

const ROOT = join(import.meta.dirname, '../..');
const DEFAULTS = { read_results: '24h', payloads: 'forever' };
const TWO_DAYS_MS = 2 * 86_400_000;
const NO_RIGHT_TO_DELETE =
  'does not give the account countersign-service the right to delete payload streams';

const text = (...path) => readFileSync(join(...path), 'utf8');
const execute = promisify(execFile);
const opensslFault = findOpensslFault();

describe.skipIf(opensslFault)(
  `the EventStoreDB stand-in, set up by Compose's scripts ${opensslFault ?? 'with TLS'}`,
  () => {
    let folder, tls, standIn, firstGrant;
    const variables = (name) => parseEnv(text(folder, `${name}.env`));
    const makeSecrets = () => execute('sh', [join(ROOT, 'infra/eventstoredb/make-secrets.sh'), folder]);
    /** A URL for inside a container, as it is from here. */
    const local = (url, hosts = `localhost:${standIn.port}`) =>
      url.replace('eventstore:2113', hosts).replace('/store-ca', join(folder, 'tls/ca'));
    const urlOf = (account, hosts?) => local(variables(account).COUNTERSIGN_STORE, hosts);

    function grantAccess(changes?) {
      const env = { ...variables('administrator'), ...changes };
      return execute(process.execPath, [join(ROOT, 'infra/eventstoredb/grant-access.js')], {
        env: { ...env, ADMIN_URL: local(env.ADMIN_URL) },
      });
    }

    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), 'countersign-store-'));
      await makeSecrets();
      tls = { cert: text(folder, 'tls/node.crt'), key: text(folder, 'tls/node.key') };
      const admin = { password: variables('server').EVENTSTORE_DEFAULT_ADMIN_PASSWORD, groups: ['$admins'] };
      standIn = await startStandIn({ tls, accounts: { admin } });
      firstGrant = await grantAccess();
    });
    afterAll(async () => {
      await standIn?.stop();
      rmSync(folder, { recursive: true });
    });

    async function open(url, namespace = `test-${crypto.randomUUID()}`) {
      const store = await openEventStoreDb(url, { namespace });
      onTestFinished(() => store.close());
      return store;
    }

    async function refusalOf(url) {
      const refusal = await open(url).catch((error) => error);
      expect(refusal).toBeInstanceOf(InputError);
      return refusal.message;
    }

    async function another(options) {
      const other = await startStandIn({ accounts: standIn.accounts, log: standIn.log, tls, ...options });
      onTestFinished(() => other.stop());
      return other;
    }

    function setGroups(name, groups) {
      const [account, before] = [standIn.accounts[name], standIn.accounts[name].groups];
      account.groups = groups;
      onTestFinished(() => void (account.groups = before));
    }

    const holds = (secret) => {
      standIn.log.scavenge();
      return standIn.log.records.some(({ data }) => Buffer.from(data).includes(secret));
    };

    test('the scripts can be run again, which keeps the secrets and the rules and applies a new password', async () => {
      expect(firstGrant.stdout).toContain('Made the account countersign-eraser.');
      const secrets = () => [text(folder, 'tls/node.key'), variables('administrator')];
      const before = secrets();
      await makeSecrets();
      expect(secrets()).toEqual(before);
      expect(statSync(folder).mode & 0o777).toBe(0o700);

      const eraser = standIn.accounts['countersign-eraser'];
      onTestFinished(() => void (eraser.password = before[1].ERASER_PASSWORD));
      const { stdout } = await grantAccess({ ERASER_PASSWORD: 'p@ss:word' });
      expect(stdout).toContain('Left the rules in $settings as they are.');
      await open(urlOf('eraser').replace(before[1].ERASER_PASSWORD, 'p%40ss%3Aword'));
    });

    test("the manual shows the same rules, and Compose gives the eraser's account only to the projector and admin", () => {
      const [, shown] = /```json\n(.*?)```/s.exec(text(ROOT, 'docs/operating/eventstoredb.md'));
      expect(JSON.parse(shown)).toEqual(JSON.parse(text(ROOT, 'infra/eventstoredb/access-rules.json')));
      const { services } = parse(text(ROOT, 'infra/compose.yaml'), { merge: true });
      const given = (name) =>
        Object.keys(services).filter((service) =>
          [services[service].env_file].flat().at(-1)?.endsWith(`/store/${name}.env`),
        );
      expect(['service', 'eraser', 'administrator'].map(given)).toEqual([
        ['proposer', 'policy', 'approval', 'executor'],
        ['admin', 'projector'],
        ['store-access'],
      ]);
    });

    test('a wrong password, a missing account and each missing right are named as what they are', async () => {
      const url = urlOf('service');
      const wrongPassword = await refusalOf(url.replace(/:\w+@/, ':hunter2@'));
      expect(wrongPassword).toContain('refused the user name or password');
      expect(wrongPassword).not.toContain('hunter2');
      expect(await refusalOf(url.replace(/\/\/.*@/, '//'))).toContain('wants an account');

      const store = await open(url);
      const stored = storedEvent('operation-1', 0, 'private');
      await store.append([stored]);
      await expect(store.requireRightToErase()).rejects.toThrow(NO_RIGHT_TO_DELETE);
      await expect(store.erasePayloads([stored.event])).rejects.toThrow(NO_RIGHT_TO_DELETE);
      expect(await store.read('operation-1')).toEqual([stored]);
      expect(await store.read('stops')).toEqual([]);

      const guarded = await open(url, 'guarded');
      standIn.log.cut('countersign.guarded.log:stops', { $acl: { $mr: '$admins' } }, 0);
      await expect(guarded.read('stops')).rejects.toThrow("the right to read streams' metadata ($mr)");

      setGroups('countersign-service', []);
      expect(await refusalOf(url)).toContain('the right to read $all');
      await expect(collect(store.tail(undefined, new AbortController().signal))).rejects.toThrow(
        'the right to read $all',
      );
      await expect(store.read('operation-1')).rejects.toThrow('the right to read streams ($r)');
      await expect(store.append([storedEvent('operation-1', 1)])).rejects.toThrow(
        'the right to write streams',
      );
    });

    test('an untrusted certificate is refused and named, with one host and with several', async () => {
      const stranger = selfSigned('stranger');
      const [first, second, down] = [
        await another({ tls: stranger }),
        await another({ tls: stranger }),
        await another(),
      ];
      await down.stop();
      for (const nodes of [[first], [first, second], [down, first]]) {
        const hosts = nodes.map(({ port }) => `localhost:${port}`).join();
        expect(await refusalOf(urlOf('service', hosts))).toMatch(
          /certificate that is not trusted .*self.signed/,
        );
      }
    });

    test('a certificate that goes bad under a running store is an outage that names it', async () => {
      const [first, untrusted] = [await another(), await another({ tls: selfSigned('stranger') })];
      const store = await open(urlOf('service', `localhost:${first.port}`));
      first.leader = untrusted;
      const failure = await store.head().catch((error) => error);
      expect(failure).toBeInstanceOf(StoreUnavailableError);
      expect(failure.message).toContain('certificate that is not trusted');
    });

    test('an IP address is not sent as the name of the server, and the certificate must still hold it', async () => {
      const connect = vi.spyOn(nodeTls, 'connect');
      onTestFinished(() => connect.mockRestore());
      const follower = await another();
      follower.leader = standIn;
      await open(urlOf('service', `127.0.0.1:${standIn.port}`));
      await open(urlOf('service', `127.0.0.1:${follower.port},127.0.0.1:${standIn.port}`));
      const names = connect.mock.calls.map(([{ servername }]) => servername);
      expect(new Set(names)).toEqual(new Set([undefined, 'ip-address.invalid']));

      const named = selfSigned('named', 'DNS:localhost,DNS:ip-address.invalid');
      writeFileSync(join(folder, 'named.crt'), named.cert);
      const { port } = await another({ tls: named });
      const trusting = (hosts) => urlOf('service', hosts).replace('tls/ca/ca.crt', 'named.crt');
      await open(trusting(`localhost:${port}`));
      for (const hosts of [`127.0.0.1:${port}`, `127.0.0.1:${port},127.0.0.1:${port}`])
        expect(await refusalOf(trusting(hosts))).toContain("127.0.0.1 is not in the cert's list");
    });

    /** A log that the services' account writes, with a read that has ended. */
    async function logWithRead() {
      const [namespace, secret] = [`test-${crypto.randomUUID()}`, crypto.randomUUID()];
      const log = newLog(await open(urlOf('service'), namespace));
      const read = log.history.propose({ effect: 'read' }).allow().succeed(secret);
      await log.save();
      const saved = new Map();
      const cursors = { get: (name) => saved.get(name), save: (name, at) => saved.set(name, at) };
      const eraserStore = await open(urlOf('eraser'), namespace);
      const retain = (store, laterMs) =>
        collect(
          enforceRetention(
            { ...log.as('projector', new LogReader(store, log.history.keyring)), cursors },
            DEFAULTS,
            Date.now() + laterMs,
          ),
        );
      return { log, read, secret, eraserStore, retain };
    }

    test("default retention records nothing under the services' account, and erases under the eraser's", async () => {
      const { log, secret, eraserStore, retain } = await logWithRead();
      const head = await log.store.head();
      await expect(retain(log.store, TWO_DAYS_MS)).rejects.toThrow(NO_RIGHT_TO_DELETE);
      expect([await log.store.head(), holds(secret)]).toEqual([head, true]);
      expect(await retain(eraserStore, TWO_DAYS_MS)).toMatchObject([{ outcome: 'erased' }]);
      expect(holds(secret)).toBe(false);
      expect((await log.verify()).faults).toEqual([]);
    });

    test('an erasure that was recorded without the right is finished once the right is there', async () => {
      const { log, read, secret, retain } = await logWithRead();
      log.history.add(read.stream, 'PayloadsErased', { erased: 'all', cause: 'subject' });
      await log.save();
      await expect(retain(log.store, 60_000)).rejects.toThrow(NO_RIGHT_TO_DELETE);
      expect(holds(secret)).toBe(true);
      setGroups('countersign-service', ['countersign', 'countersign-erasers']);
      await retain(log.store, 60_000);
      expect(holds(secret)).toBe(false);
    });

    test('without the right, an erasure on request records nothing, and a dry run still lists', async () => {
      const { log } = await logWithRead();
      const erase = (dryRun) => collect(eraseMatching(log.as('admin'), { endedByMs: Infinity, dryRun }));
      const head = await log.store.head();
      await expect(erase(false)).rejects.toThrow(NO_RIGHT_TO_DELETE);
      expect(await erase(true)).toMatchObject([{ outcome: 'erased' }]);
      expect(await log.store.head()).toBe(head);
    });

    test("`cluster prepare` gives the eraser's account only to the projector and admin, and `audit erase` needs it", async () => {
      const cwd = mkdtempSync(join(folder, 'host-'));
      writeFileSync(join(cwd, 'countersign.yaml'), businessConfig());
      const [service, eraser] = ['service', 'eraser'].map(
        (account) => `${urlOf(account)}&namespace=prepared`,
      );
      const prepare = (url) =>
        runCommand(['cluster', 'prepare', 'services'], {
          cwd,
          env: { COUNTERSIGN_STORE: service, COUNTERSIGN_ERASER_STORE: url },
        });
      for (const url of [urlOf('eraser'), eraser.replace('localhost', 'elsewhere')])
        expect((await prepare(url)).stderr).toContain('must name the same server and log');
      expect(await prepare(eraser)).toMatchObject({ exitCode: 0 });
      const given = (name) => parseEnv(text(cwd, 'services', name, 'service.env'));
      for (const name of ['proposer', 'policy', 'approval', 'executor'])
        expect(given(name)).toEqual({ COUNTERSIGN_STORE: service });
      for (const name of ['projector', 'admin']) expect(given(name)).toEqual({ COUNTERSIGN_STORE: eraser });

      const erase = (name) =>
        runCommand(['audit', 'erase', '--older-than', '1d', '--data', 'services/admin'], {
          cwd,
          env: given(name),
        });
      expect(await erase('executor')).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining(NO_RIGHT_TO_DELETE),
      });
      expect(await erase('admin')).toMatchObject({ exitCode: 0 });
    });
  },
);
