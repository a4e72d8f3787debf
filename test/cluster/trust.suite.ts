import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openKafkaBus, TOPICS } from '@countersign/bus';
import { hashEvent, operationIdOf, operationStream, SIGNERS, signEvent } from '@countersign/core';
import { readKeyring, readSigningKey } from '@countersign/log';
import { openEventStoreDb } from '@countersign/store';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { recordingLogger } from '../kafka/harness.ts';
import { runCommand } from '../support/command.ts';
import { CREDENTIALS } from '../support/target.ts';

export function trustSuite(business) {
  const inServices = (...names) => join(business.system.folder, '.countersign/services', ...names);
  let store, bus;

  beforeAll(async () => {
    const { eventStore, brokers, namespace } = business.system.topology;
    store = await openEventStoreDb(eventStore.url);
    bus = await openKafkaBus({ brokers, namespace, logger: recordingLogger() });
  });
  afterAll(() => Promise.all([store?.close(), bus?.close()]));

  const eventsOf = async ({ id }) =>
    (await store.read(operationStream(operationIdOf(id)).name)).map(({ event }) => event);

  /** The event that would approve a pending proposal, signed with the key in one service's folder. */
  async function approvalBy(signer, proposal) {
    const keyring = readKeyring(inServices(signer, 'keys/keyring.json'));
    const last = (await eventsOf(proposal)).at(-1);
    const draft = {
      ...{ logId: keyring.logId, stream: last.stream, id: randomUUID(), timeMs: Date.now() },
      after: { revision: last.revision, hash: hashEvent(last) },
      type: 'ProposalApproved',
      data: {
        proposalId: proposal.id,
        digest: proposal.digest,
        stopsRevision: -1,
        lane: 'x',
        by: ['reviewer'],
      },
    };
    return signEvent(draft, readSigningKey(inServices(signer, 'keys'), signer, keyring)).stored;
  }

  async function refundInFull() {
    const done = await business.reviewer.approve(await business.refund(business.bot, business.order(), 100));
    expect(done).toMatchObject({ status: 'executed' });
    return done;
  }

  test('each service holds only its own key, and only the executor the write credential', () => {
    const holdersOf = (secret) =>
      SIGNERS.filter((signer) => readFileSync(inServices(signer, 'service.env'), 'utf8').includes(secret));
    expect(holdersOf(CREDENTIALS.WRITE_TOKEN)).toEqual(['executor']);
    expect(holdersOf(CREDENTIALS.READ_TOKEN)).toEqual(['proposer', 'executor']);
    for (const signer of SIGNERS) {
      const sealing = ['proposer', 'admin'].includes(signer) ? ['sealing.json'] : [];
      expect(new Set(readdirSync(inServices(signer, 'keys')))).toEqual(
        new Set([`${signer}.key`, 'keyring.json', 'names.json', ...sealing]),
      );
      for (const file of ['service.env', `keys/${signer}.key`])
        expect(statSync(inServices(signer, file)).mode & 0o077).toBe(0);
    }
  });

  test('only the approval service keeps the search index, and only the projector the other views', () => {
    const views = readdirSync(inServices(), { recursive: true }).filter((name) => /views.*\.db$/.test(name));
    // The names hold a hash of the store's address.
    expect(views.map((name) => name.replace(/-[\da-f]{8}/, '')).sort()).toEqual([
      'approval/views.db',
      'projector/views-cursors.db',
      'projector/views-work.db',
    ]);
  });

  test('a hand-made "approved" message causes no effect on any topic, even with the right signature', async () => {
    const paid = business.order();
    const proposal = await business.refund(business.bot, paid, 100);
    const { event } = await approvalBy('approval', proposal);
    const topics = [...Object.values(TOPICS), 'countersign.intake', 'countersign.dead-letters'];
    // One of each key reaches both partitions, ahead of the honest work that follows.
    const keys = Array.from({ length: 8 }, (_, index) => `${index}`);
    await bus.publish(topics.flatMap((topic) => keys.map((key) => ({ topic, key, event }))));
    await refundInFull();
    expect(await business.reviewer.read(proposal)).toMatchObject({ status: 'pending' });
    expect(paid.writesReceived()).toEqual([]);
  });

  test.each(['proposer', 'policy', 'executor', 'projector', 'admin'])(
    'the executor refuses a stream that the %s key approved',
    async (signer) => {
      const paid = business.order();
      const stored = await approvalBy(signer, await business.refund(business.bot, paid, 100));
      expect(await store.append([stored])).toBe('appended');
      const refusal = new RegExp(`${stored.event.stream}.*the ${signer} key may not sign ProposalApproved`);
      await expect.poll(() => business.system.topology.logs('executor')).toMatch(refusal);
      expect(paid.writesReceived()).toEqual([]);
    },
  );

  test('after a rotation old events and tokens verify, and only the service with the new key restarts', async () => {
    const { system, reviewer, bot } = business;
    const waiting = await business.refund(bot, business.order(), 100);
    const rotate = async (signer) => {
      const { stdout } = await runCommand(['cluster', 'rotate-key', signer, '--json'], {
        cwd: system.folder,
      });
      return JSON.parse(stdout).keyId;
    };
    const keyId = await rotate('proposer');
    await rotate('admin');
    await system.topology.cluster.prepare();
    const restart = (instance) => instance.stop().then(() => instance.start());
    await Promise.all(system.topology.cluster.instances.proposer.map(restart));

    expect((await eventsOf(await refundInFull()))[0]).toMatchObject({ type: 'ProposalMade', keyId });
    expect((await eventsOf(waiting))[0].keyId).not.toBe(keyId);
    expect(await reviewer.approve(waiting)).toMatchObject({ status: 'executed' });
    expect(await (await system.withNewToken('lead')).read(waiting)).toMatchObject({ http: 200 });
  });
}
