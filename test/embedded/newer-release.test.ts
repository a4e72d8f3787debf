import { appendSigned } from '@countersign/log/fixture';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventsIn } from '../notifications/log.ts';
import { useBusiness } from '../support/business.ts';
import { latch } from '../support/target.ts';

const business = useBusiness({ inProcess: true, perCase: true });
const { order, setNote } = business;

const append = (event) =>
  business.system.inLog((log) =>
    appendSigned(log.reader.store, { logId: log.logId, key: { ...log.signer('approval').key }, ...event }),
  );
const readiness = () => business.oncall.get('/readyz');
const faultsInLog = async () => (await business.system.verify()).faults.map(({ code }) => code);

describe.each([
  ['an unknown type', { stream: 'plans', type: 'PlanApproved' }],
  [
    'a higher format',
    { stream: 'plans', type: 'StopSet', edit: { format: 2, signature: 'of another kind' } },
  ],
])('a server that meets an event of %s', (_, event) => {
  test('is unready and says why, starts no write, and does not call it tampering', async () => {
    const { bot, reviewer, oncall, system } = business;
    const [paid, reading, held] = [order(), latch(), latch()];
    onTestFinished(held.open);
    const proposal = await setNote(bot, paid, 'x');
    paid.onRead((proceed) => (reading.open(), held.opened.then(proceed)));
    await reviewer.vote(proposal);
    await reading.opened;

    await append(event);
    await expect.poll(readiness).toMatchObject({
      http: 503,
      code: 'newer_release',
      detail: expect.stringContaining('Event 0 of stream plans was written by a newer release'),
    });
    expect(await oncall.get('/healthz')).toMatchObject({ http: 200 });
    expect(await reviewer.get('/v1/proposals')).toMatchObject({ http: 503, code: 'newer_release' });
    expect(await oncall.stop({ agent: 'second-bot' })).toMatchObject({ http: 201 });

    // A graceful stop waits for the executor, whose re-check now ends.
    held.open();
    await system.topology.stop();
    expect((await eventsIn(system)).filter(({ type }) => type === 'ExecutionStarted')).toEqual([]);
    expect(paid.writesReceived()).toEqual([]);
    expect(await faultsInLog()).toEqual(['newer_release']);
  });
});

test('a proposal whose own stream has such an event is unavailable, not untrusted', async () => {
  const { bot, system } = business;
  const proposal = await setNote(bot, order(), 'x');
  await append({ stream: `operation-${proposal.id.split('-')[0]}`, type: 'ProposalEscalated' });
  expect(await bot.read(proposal)).toMatchObject({ http: 503, code: 'newer_release' });
  expect(await system.local('audit', 'verify')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('written by a newer release'),
  });
});

test('a server that starts on such a log is unready, and starts no write', async () => {
  const { bot, reviewer, system } = business;
  const paid = order();
  const proposal = await setNote(bot, paid, 'x');
  await system.whileExecutorsAreDown(async () => {
    await reviewer.vote(proposal);
    await append({ stream: 'plans', type: 'PlanApproved' });
  });
  await expect.poll(readiness).toMatchObject({ http: 503, code: 'newer_release' });
  await system.topology.stop();
  expect(paid.writesReceived()).toEqual([]);
});

test('an unknown type under a bad signature is still tampering', async () => {
  await append({ stream: 'stops', type: 'StopNarrowed', edit: { timeMs: 1 } });
  expect(await business.oncall.get('/v1/stops')).toMatchObject({ http: 500, code: 'untrusted_log' });
  expect(await readiness()).toMatchObject({ http: 503, code: 'store_unavailable' });
  expect(await faultsInLog()).toEqual(['not_authentic']);
});
