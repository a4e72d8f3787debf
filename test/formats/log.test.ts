import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as core from '@countersign/core';
import { beforeEach, describe, expect, test } from 'vitest';
import { runCommand } from '../support/command.ts';
import { copyFrozen, exportedEntries, FROZEN } from './frozen.ts';
import { serveFrozen } from './serve.ts';

/** Types that the frozen log lacks. A notification is abandoned only after days, and its release had none of the others. */
const NOT_FROZEN = [
  'CredentialPrinted',
  'PasskeyInvited',
  'PasskeyEnrolled',
  'BreakerHit',
  'TaskOpened',
  'TaskWriteStarted',
  'SnapshotTaken',
  'DeliveryAbandoned',
  'ExecutionDeferred',
  'ApprovalRequestedAgain',
  'PlanStarted',
  'PlanStepBegan',
  'PlanHalted',
  'PlanWithdrawn',
  'PlanUndoSkipped',
  'PlanCompleted',
  'PlanEndedPartway',
  'PlanFailed',
  'CallCancelled',
  'CallJoined',
  'CallLeft',
  'StartRequested',
  'StartRequestEnded',
  'StartGranted',
  'OutcomeReported',
  'DeadlineShortened',
  'ApprovalEscalated',
  'SlackPressTaken',
  'WriteQueued',
  'WritesDequeued',
  'LedgersAssigned',
  'StandingListed',
  'StandingEnded',
  'StandingUsed',
  'HandoffMinted',
  'FirstSignInNoted',
  'NamesKeyed',
  'ConfigurationCompared',
  'ConfigurationKept',
  'ActivationDescribed',
  'ActivationExplained',
  'ActivationSimulated',
  'KeysWithdrawn',
  'KeysRetired',
  'LogRestored',
  'LogMoved',
  'MissingRowsAccepted',
  'StreamSetAside',
  'LogArrived',
  'ReasonErased',
  'FirstReleaseBarred',
];

const cwd = copyFrozen();
const readJson = (name) => JSON.parse(readFileSync(join(cwd, name), 'utf8'));
const { proposals, stops } = readJson('expected.json');
const entries = exportedEntries();
const audit = (...args) => runCommand(['audit', ...args, '--data', 'data'], { cwd });

test('the frozen log has every type of event, an erased payload and rotated keys', () => {
  const kinds = Object.values(core)
    .flat()
    .map((value) => value?.kind ?? value);
  const types = new Set(kinds.flatMap((kind) => Object.keys(kind?.signers ?? {})));
  const frozenTypes = new Set(entries.map(({ event }) => event.type));
  expect(new Set([...frozenTypes, ...NOT_FROZEN])).toEqual(types);

  expect(entries.some(({ event, payload }) => event.payloadHash && !payload)).toBe(true);
  const { keys } = readJson('data/keys/keyring.json');
  expect(keys).toHaveLength(core.SIGNERS.length + 2);
  expect(new Set(entries.map(({ event }) => event.keyId))).toEqual(new Set(keys.map(({ id }) => id)));
});

test('the frozen export verifies, and the frozen log verifies against it and opens whole', async () => {
  const [ofExport, ofLog, exported] = await Promise.all([
    runCommand(['audit', 'verify', 'export.jsonl', '--keys', 'data/keys/keyring.json'], { cwd }),
    audit('verify', '--checkpoint', 'export.jsonl'),
    audit('export'),
  ]);
  for (const verified of [ofExport, ofLog])
    expect(verified).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining(`${entries.length} events`),
    });
  const lines = exported.stdout.trimEnd().split('\n');
  expect(lines.slice(1, -1).map((line) => JSON.parse(line))).toEqual(entries);
});

describe('a server on a copy of the frozen log', () => {
  let target, as, served;
  const newOrder = (id) => target.add('orders', { note: '', refunded_cents: 0 }, id);
  beforeEach(async () => void ({ target, as, cwd: served } = await serveFrozen(FROZEN)));

  test('serves its proposals and its stops', async () => {
    expect((await as('oncall').get('/v1/proposals')).items).toMatchObject(
      proposals.map(({ reply }) => reply),
    );
    expect(await as('oncall').stops()).toMatchObject(stops);
  });

  test('replays each of its keys, also an erased one, without calling the target', async () => {
    const keyed = proposals.filter(({ request }) => request);
    expect(keyed.map(({ request }) => request.key)).toContain('erased');
    for (const { request, reply } of keyed) {
      const { id, status } = reply;
      expect(await as('bot').post('/v1/proposals', request)).toMatchObject({ id, status, replayed: true });
    }
    expect(target.requests.filter(({ path }) => path.startsWith('/orders'))).toEqual([]);
  });

  test('honours its tokens, a handoff and a revocation', async () => {
    const read = (id) => as('handoff').propose('get_order', { id: newOrder(id).id });
    expect(await read('read')).toMatchObject({ status: 'executed' });
    expect(await read('another')).toMatchObject({ code: 'out_of_scope' });
    expect(await as('leaver').get('/v1/proposals')).toMatchObject({ http: 401 });
  });

  test('keeps to its stop, its limit, and its hold on a target whose write is unknown', async () => {
    const setNote = (id) => as('bot').propose('set_note', { id: newOrder(id).id, note: 'new' });
    expect(await setNote('stopped')).toMatchObject({ status: 'stopped' });
    expect(await setNote('unknown')).toMatchObject({ code: 'target_unresolved' });
    const refund = await as('bot').propose('refund', { id: newOrder('large').id, cents: 901 });
    expect(refund).toMatchObject({ code: 'limit_exceeded' });
  });

  test('finds the same digest for the proposal that was waiting, releases it, and the longer log verifies', async () => {
    const { reply } = proposals.find(({ reply }) => reply.status === 'pending');
    expect(await as('reviewer').approve(reply)).toMatchObject({ code: 'manual', attempts: 1 });
    const args = ['audit', 'verify', '--checkpoint', 'export.jsonl', '--data', 'data'];
    expect(await runCommand(args, { cwd: served })).toMatchObject({ exitCode: 0 });
  });
});
