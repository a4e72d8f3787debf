import { randomUUID } from 'node:crypto';
import { Countersign, currentStart, gate, startRun, WAIT_TOOL } from '@countersign/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { withPerformedActions } from '../support/performing.ts';

const business = useBusiness({ inProcess: true, edit: withPerformedActions });
const connect = (options) =>
  new Countersign({ url: business.system.url, token: business.bot.token, ...options });
const job = (command = 'make') => ({ job: randomUUID(), command });
const failureOf = (promise) => promise.then(expect.unreachable, (error) => error);
const work = () => vi.fn(({ command }) => ({ ran: command }));

function warnings() {
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([message]) => message).join('\n');
}

/** Loses the first request to a route, or only its reply. */
function losing(route, { isDelivered, method = 'POST' }) {
  let isLost = false;
  return async (url, request) => {
    if (isLost || request.method !== method || !url.endsWith(route)) return fetch(url, request);
    isLost = true;
    if (isDelivered) await (await fetch(url, request)).text();
    throw new Error('lost');
  };
}

async function editAndApprove({ id, args }, command) {
  const revision = await business.lead.post(`/v1/proposals/${id}/revise?wait=30`, {
    args: { ...args, command },
  });
  if (revision.status === 'pending') await business.reviewer.vote(revision);
}

test('a proposal starts once, although the answer is lost', async () => {
  const [client, args] = [connect({ fetch: losing('/start', { isDelivered: true }) }), job()];
  const proposal = await client.wait(await client.propose('run_job', args));
  const started = await client.start(proposal);
  expect(started).toMatchObject({ id: proposal.id, args });
  await expect(client.start(proposal)).rejects.toMatchObject({ code: 'already_started' });
  expect(await client.finish(started, { outcome: 'done', result: 7 })).toMatchObject({
    final: true,
    result: 7,
  });
});

describe('a start that gets no answer', () => {
  const approved = async (client) => client.wait(await client.propose('run_job', job()));

  test('ends with no effect if it was granted', async () => {
    const client = connect({ attempts: 1, fetch: losing('/start', { isDelivered: true }) });
    expect(await failureOf(gate(client, 'run_job', expect.unreachable)(job()))).toMatchObject({
      reason: 'refused',
      proposal: { status: 'failed', result: { error: 'NeverStarted' } },
    });
  });

  test('is given back when it is aborted', async () => {
    const [proposal, abort] = [await approved(connect()), new AbortController()];
    const aborting = async (url, request) => {
      const response = await fetch(url, request);
      if (!url.endsWith('/start')) return response;
      abort.abort();
      throw abort.signal.reason;
    };
    const start = connect({ fetch: aborting }).start(proposal, { signal: abort.signal });
    await expect(start).rejects.toMatchObject({ code: 'aborted' });
    expect(await connect().wait(proposal)).toMatchObject({ status: 'failed' });
  });

  test("leaves another call's start alone", async () => {
    const client = connect({ attempts: 1, fetch: losing('/start', { isDelivered: true }) });
    const proposal = await approved(client);
    const started = await connect().start(proposal);
    await expect(client.start(proposal)).rejects.toMatchObject({ code: 'unreachable' });
    expect(await client.finish(started, { outcome: 'done' })).toMatchObject({ status: 'executed' });
  });

  test('is withdrawn by a report with its claim, so that no grant follows', async () => {
    const [client, args, { bot }] = [connect(), job(), business];
    const holder = await client.start(await client.wait(await client.propose('run_job', args)));
    const { id, digest } = await client.wait(await client.propose('run_job', args, { key: args.job }));
    const asking = bot.post(`/v1/proposals/${id}/start`, { digest, claim: 'mine' });
    await vi.waitFor(async () =>
      expect(JSON.stringify(await business.oncall.get(`/v1/proposals/${id}/events`))).toContain(
        'StartRequested',
      ),
    );
    const report = await bot.post(`/v1/proposals/${id}/finish`, { outcome: 'none', claim: 'mine' });
    await client.finish(holder, { outcome: 'done' });
    expect([report.code, (await asking).code]).toEqual(['not_started', 'start_delayed']);
    expect(await client.get(id)).toMatchObject({ status: 'approved' });
  });
});

describe('a gated function', () => {
  test('outlasts an outage while it waits', async () => {
    const client = connect({ attempts: 1, fetch: losing('?wait=25', { isDelivered: false, method: 'GET' }) });
    const run = gate(client, 'run_job', work(), {
      onPending: (proposal) => business.reviewer.vote(proposal),
    });
    expect(await run(job('deploy'))).toEqual({ ran: 'deploy' });
  });

  test('is not said to be waiting when only a call inside it is', async () => {
    const inner = gate(connect(), 'run_job', expect.unreachable, { waitMs: 0 });
    expect(await failureOf(gate(connect(), 'run_job', () => inner(job('deploy')))(job()))).toMatchObject({
      reason: 'unknown',
      cause: { reason: 'waiting' },
    });
  });

  test('takes an integer as its key', async () => {
    const [existing, args] = [work(), job()];
    const run = gate(connect(), 'run_job', existing, { key: () => 8812 });
    expect(await run(args)).toEqual(await run(args, { key: '8812' }));
    expect(existing).toHaveBeenCalledOnce();
  });

  test('runs once after approval, and a replay gives its result', async () => {
    const [existing, args] = [work(), job('deploy')];
    const run = gate(connect(), 'run_job', existing, { key: (given) => given.job, waitMs: 0 });
    const { reason, proposal } = await failureOf(run(args));
    expect([reason, existing.mock.calls]).toEqual(['waiting', []]);
    await business.reviewer.vote(proposal);
    expect([await run(args, { waitMs: 60_000 }), await run(args)]).toEqual([
      { ran: 'deploy' },
      { ran: 'deploy' },
    ]);
    expect(existing.mock.calls).toEqual([[args]]);
  });

  test("gets a reviewer's edit", async () => {
    const run = gate(connect(), 'run_job', work(), {
      onPending: (proposal) => editAndApprove(proposal, 'test'),
    });
    expect(await run(job('deploy'))).toEqual({ ran: 'test' });
  });

  test('throws a rejection with its reason', async () => {
    const onPending = ({ id }) =>
      business.reviewer.post(`/v1/proposals/${id}/reject`, { reason: 'Not today.' });
    expect(
      await failureOf(gate(connect(), 'run_job', expect.unreachable, { onPending })(job('deploy'))),
    ).toMatchObject({
      reason: 'refused',
      message: expect.stringContaining('Not today.'),
    });
  });

  test('keeps to its wait when another call is running it, and so does a run', async () => {
    warnings();
    const client = connect();
    const direct = (args) => failureOf(runJob(args, { waitMs: 50 })).then(({ proposal }) => proposal);
    const inRun = async (args) => {
      const { tools } = await startRun(client, { id: args.job, waitMs: 50, functions: [runJob] });
      return tools.find(({ name }) => name === 'run_job').call(args);
    };
    const runJob = gate(client, 'run_job', async (args) => {
      const startedMs = performance.now();
      const { status } = await (args.command === 'direct' ? direct : inRun)(args);
      return { status, isPrompt: performance.now() - startedMs < 15_000 };
    });
    const repeat = { status: 'executing', isPrompt: true };
    expect(await runJob(job('direct'), { waitMs: 0 })).toEqual(repeat);
    const { id } = await inRun(job());
    expect((await client.wait(id)).result).toEqual(repeat);
  });

  test('runs once when calls race', async () => {
    const [existing, args] = [vi.fn(() => currentStart().key), job()];
    const run = gate(connect(), 'run_job', existing);
    const keys = await Promise.all([1, 2, 3].map(() => run(args, { key: args.job })));
    expect([new Set(keys).size, existing.mock.calls.length]).toEqual([1, 1]);
  });

  test.each([
    ['unknown', new Error('secret'), { error: 'Error' }],
    ['refused', new RangeError('No funds.'), { error: 'RangeError', message: 'No funds.' }],
  ])('that throws is %s to a replay', async (reason, error, result) => {
    const [existing, args] = [vi.fn(() => Promise.reject(error)), job()];
    const run = gate(connect(), 'run_job', existing, { noEffect: (thrown) => thrown instanceof RangeError });
    await expect(run(args, { key: args.job })).rejects.toBe(error);
    const replay = await failureOf(run(args, { key: args.job }));
    expect([replay.reason, replay.proposal.result, existing.mock.calls.length]).toEqual([reason, result, 1]);
  });

  test('gives its result although the report is lost', async () => {
    const warned = warnings();
    const client = connect({ attempts: 1, fetch: losing('/finish', { isDelivered: false }) });
    expect(await gate(client, 'run_job', work())(job())).toEqual({ ran: 'make' });
    expect(warned()).toContain('could not be reported');
  });

  test.each([1n, 2 ** 60, { ids: new Set([1]) }])(
    'is done although its result %s cannot be recorded',
    async (value) => {
      const [warned, args] = [warnings(), job()];
      const run = gate(connect(), 'run_job', () => value);
      expect(await run(args)).toBe(value);
      expect(warned()).toContain('not recorded');
      await expect(run(args)).rejects.toMatchObject({ reason: 'done' });
    },
  );

  test('refuses what would reach it as something else', async () => {
    const run = gate(connect(), 'run_job', expect.unreachable);
    await expect(run({ job: [new Date()] })).rejects.toThrow('`args.job.0` is not plain JSON');
    expect(() => gate(connect(), 'run_job', (id, cents) => id + cents)).toThrow('takes one object');
    expect(() => gate(connect(), work(), 'run_job')).toThrow('in that order');
  });
});

describe('a run', () => {
  const toolOf = (run, name) => run.tools.find((tool) => tool.name === name);

  test('offers no tool that it cannot perform, and says that waiting will not help', async () => {
    const warned = warnings();
    const run = await startRun(connect());
    expect([toolOf(run, 'run_job'), warned()]).toEqual([undefined, expect.stringContaining('run_job')]);
    const { id } = await connect().propose('run_job', job());
    expect(await toolOf(run, WAIT_TOOL).call({ id })).toMatchObject({
      outcome: 'none',
      note: expect.stringContaining('cannot perform it'),
    });
  });

  test('performs an edited action when the model waits again, after a restart', async () => {
    warnings();
    const [existing, args, client] = [work(), job('deploy'), connect()];
    const options = { id: args.job, functions: [gate(client, 'run_job', existing)] };
    const { id } = await toolOf(await startRun(client, { ...options, waitMs: 0 }), 'run_job').call(args);
    await editAndApprove({ id, args }, 'test');
    const restarted = await startRun(client, options);
    const done = await toolOf(restarted, WAIT_TOOL).call({ id });
    expect(done).toMatchObject({
      id,
      outcome: 'done',
      result: { ran: 'test' },
      changes: [{ after: 'test' }],
    });
    expect(await toolOf(restarted, 'run_job').call(args)).toMatchObject({ outcome: 'done', repeated: true });
    expect(existing).toHaveBeenCalledOnce();
  });
});
