import { randomUUID } from 'node:crypto';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { finish, proposeJob, start, withPerformedActions } from '../support/performing.ts';

const business = useBusiness({ inProcess: true, instances: 2, edit: withPerformedActions });
beforeEach(business.reset);
afterAll(async () => expect((await business.system.verify()).faults).toEqual([]));

const typesOf = async (proposal) => (await business.oncall.events(proposal)).map(({ type }) => type);

async function started(args?, action?) {
  const proposal = await proposeJob(business.bot, args, action);
  expect(await start(business.bot, proposal)).toMatchObject({ http: 200 });
  return proposal;
}

test('an agent proposes, waits for a person, starts once and reports', async () => {
  const { bot, reviewer, oncall } = business;
  const proposal = await proposeJob(bot, { command: 'deploy' });
  expect(proposal).toMatchObject({ status: 'pending', performedBy: 'agent' });
  expect(await start(bot, proposal)).toMatchObject({ http: 409, code: 'not_approved' });
  const waiting = bot.outcome(proposal);
  await reviewer.vote(proposal);
  expect(await waiting).toMatchObject({ status: 'approved', final: false, outcome: 'none' });

  expect(await finish(bot, proposal, 'done')).toMatchObject({ http: 409, code: 'not_started' });
  expect(await start(bot, proposal, { digest: 'v1:other' })).toMatchObject({ code: 'digest_mismatch' });
  const granted = await start(bot, proposal, { claim: 'first' });
  expect(granted).toMatchObject({ http: 200, args: proposal.args, key: expect.any(String) });
  expect(await start(bot, proposal, { claim: 'first' })).toEqual(granted);
  expect(await start(bot, proposal, { claim: 'second' })).toMatchObject({
    http: 409,
    code: 'already_started',
    proposal: { status: 'executing', outcome: 'unknown' },
  });

  const done = await finish(bot, proposal, 'done', { exit: 1 });
  expect(done).toMatchObject({ http: 200, status: 'executed', result: { exit: 1 } });
  expect(await finish(bot, proposal, 'done', { exit: 2 })).toEqual(done);
  expect(await finish(bot, proposal, 'none')).toMatchObject({ http: 409, code: 'outcome_conflict' });
  expect(await start(bot, proposal, { claim: 'first' })).toMatchObject({ code: 'already_started' });
  expect(await oncall.read(proposal)).toMatchObject({ connection: null, attempts: 1 });
  const { unchecked } = await business.system.verify();
  expect(unchecked.map(({ code }) => code)).toContain('performed_by_agent');
  expect((await typesOf(proposal)).slice(-5)).toEqual([
    'StartRequested',
    'ExecutionStarted',
    'StartGranted',
    'OutcomeReported',
    'ExecutionSucceeded',
  ]);
});

test('a report is heard after its action was removed, from the token that proposed and no other', async () => {
  const { bot } = business;
  const proposal = await started({}, 'look_at_job');
  const write = await started({}, 'run_job');
  const narrower = await bot.handOff({ actions: ['get_order'] });
  await business.reconfigure((document) => {
    const agent = document.agents['support-bot'];
    agent.actions = agent.actions.filter((name) => !name.endsWith('_job'));
    agent.targets = ['order/*'];
    delete document.agents['job-desk'];
    delete document.actions.run_job;
    document.policy = [];
  });
  expect(await finish(narrower, write, 'none')).toMatchObject({ http: 404 });
  for (const one of [write, proposal])
    expect(await finish(bot, one, 'done')).toMatchObject({ http: 200, status: 'executed' });
});

test('of many starts on two instances, exactly one is granted', async () => {
  const { bot, system } = business;
  const proposal = await proposeJob(bot);
  const replies = await Promise.all(
    Array.from({ length: 12 }, (_, index) => start(system.withToken(bot.token, index % 2), proposal)),
  );
  expect(replies.map(({ code }) => code ?? 'granted').sort()).toEqual([
    ...Array(11).fill('already_started'),
    'granted',
  ]);
});

test('an approval holds no target until it starts, and a start waits for the write that holds it', async () => {
  const { bot } = business;
  const job = randomUUID();
  const [unused, second] = [await proposeJob(bot, { job }), await proposeJob(bot, { job })];
  const first = await started({ job });
  const starting = start(bot, second);
  await expect.poll(() => typesOf(second)).toContain('StartRequested');
  expect(await finish(bot, first, 'none')).toMatchObject({ status: 'failed', code: 'not_performed' });
  expect(await starting).toMatchObject({ http: 200 });
  expect(await bot.read(unused)).toMatchObject({ status: 'approved' });
});

test('a start whose caller has hung up does not happen when the target comes free', async () => {
  const { bot, system } = business;
  const job = randomUUID();
  const [holder, proposal] = [await started({ job }), await proposeJob(bot, { job })];
  const caller = new AbortController();
  const starting = fetch(`${system.url}/v1/proposals/${proposal.id}/start`, {
    method: 'POST',
    headers: { authorization: `Bearer ${bot.token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ digest: proposal.digest }),
    signal: caller.signal,
  }).catch(() => undefined);
  await expect.poll(() => typesOf(proposal)).toContain('StartRequested');
  caller.abort();
  await starting;
  await expect.poll(() => typesOf(proposal)).toContain('StartRequestEnded');
  await finish(bot, holder, 'done');
  await finish(bot, await started({ job }), 'done');
  expect(await bot.read(proposal)).toMatchObject({ status: 'approved' });
  expect(await start(bot, proposal)).toMatchObject({ http: 200 });
});

test('a start is refused after a stop, a changed state, other arguments or a revoked token', async () => {
  const { bot, oncall, system } = business;
  const stopped = await proposeJob(bot);
  await oncall.resume(await oncall.stop({ action: 'run_job' }));
  expect(await start(bot, stopped)).toMatchObject({ http: 409, code: 'stopped', proposal: { final: true } });

  const order = business.order();
  const observing = await proposeJob(bot, { job: order.id }, 'note_by_agent');
  order.change({ note: 'moved' });
  expect(await start(bot, observing)).toMatchObject({ code: 'stale' });

  const [changed, same] = [await proposeJob(bot), await proposeJob(bot)];
  expect(await start(bot, changed, { args: { ...changed.args, command: 'rm' } })).toMatchObject({
    code: 'stale',
  });
  expect(await oncall.read(changed)).toMatchObject({ drift: [{ path: 'args.command', after: 'rm' }] });
  expect(await start(bot, same, { args: { job: same.args.job } })).toMatchObject({ http: 200 });

  const leaked = await system.withNewToken('support-bot');
  const [running, waiting] = [await proposeJob(leaked), await proposeJob(leaked)];
  await start(leaked, running);
  const { tokenIds } = (await oncall.events(waiting))[0].data;
  await system.revoke(tokenIds[0]);
  expect(await start(bot, waiting)).toMatchObject({ code: 'denied', proposal: { code: 'token_revoked' } });
  expect(await finish(leaked, running, 'none')).toMatchObject({ http: 401 });
  expect(await finish(bot, running, 'done')).toMatchObject({ status: 'executed' });
});

test('only the task that proposed may start or report, and only what the agent performs', async () => {
  const { bot, reviewer, system } = business;
  const [desk] = await system.as('job-desk');
  const taskFor = (onBehalfOf) => desk.handOff({ onBehalfOf });
  const [task, other] = [await taskFor('ann'), await taskFor('ben')];
  const proposal = await proposeJob(task);
  expect(await start(other, proposal)).toMatchObject({ http: 404 });
  expect(await start(reviewer, proposal)).toMatchObject({ http: 403 });
  expect(await start(await taskFor('ann'), proposal)).toMatchObject({ http: 200 });
  expect(await finish(other, proposal, 'none')).toMatchObject({ http: 404 });
  const note = await business.setNote(bot, business.order(), 'ours');
  expect(note.performedBy).toBe('executor');
  expect(await start(bot, note)).toMatchObject({ http: 409, code: 'not_performed_by_agent' });
});

test("after a reviewer's edit, the revision starts with the edited arguments", async () => {
  const { bot, reviewer, lead } = business;
  const proposal = await proposeJob(bot, { command: 'deploy' });
  const args = { ...proposal.args, command: 'deploy', job: randomUUID() };
  const revision = await reviewer.post(`/v1/proposals/${proposal.id}/revise?wait=60`, { args });
  await lead.approve(revision);
  expect(await start(bot, proposal)).toMatchObject({ http: 200, args });
  expect(await finish(bot, proposal, 'done')).toMatchObject({
    outcome: 'done',
    successor: { id: revision.id },
  });
});

test('silence leaves a write unknown and fails a read, and a late report settles the write', async () => {
  const { bot } = business;
  const [write, read] = [await started({}, 'run_briefly'), await started({}, 'look_briefly')];
  expect(await bot.outcome(write)).toMatchObject({ status: 'unknown', code: 'agent_silent' });
  expect(await bot.outcome(read)).toMatchObject({ status: 'failed', code: 'read_unfinished' });
  expect(await proposeJob(bot, write.args)).toMatchObject({ code: 'target_unresolved' });
  expect(await finish(bot, write, 'done', 'late')).toMatchObject({ status: 'executed', result: 'late' });
  expect(await finish(bot, await started({}, 'look_at_job'), 'done', 7)).toMatchObject({ result: 7 });
  expect(await business.oncall.stops()).toEqual([]);
});

test('a success that is reported after an operator ruled it out stops the action', async () => {
  const { bot, oncall } = business;
  const proposal = await bot.propose('run_job', { job: randomUUID() }, { key: 'late' });
  await start(bot, proposal);
  expect(await finish(bot, proposal, 'unknown')).toMatchObject({ status: 'unknown', code: 'agent_unsure' });
  await oncall.resolve(proposal, 'none');
  const second = await bot.propose('run_job', proposal.args, { key: 'late', revises: proposal.id });
  expect(await finish(bot, proposal, 'done')).toMatchObject({ status: 'executed', code: 'late_effect' });
  expect(await oncall.stops()).toMatchObject([{ trigger: 'late_effect', scope: { action: 'run_job' } }]);
  expect(await start(bot, second)).toMatchObject({ http: 409, proposal: { final: true, outcome: 'none' } });
});

test('`verify` checks what the agent reports against the target', async () => {
  const { bot } = business;
  const [honest, idle] = [business.order(), business.order()];
  const [kept, broken] = [
    await started({ job: honest.id }, 'note_by_agent'),
    await started({ job: idle.id }, 'note_by_agent'),
  ];
  honest.change({ note: 'make' });
  expect(await finish(bot, kept, 'done', { ticket: 't-1' })).toMatchObject({
    status: 'executed',
    reference: 't-1',
  });
  expect(await finish(bot, broken, 'done', { ticket: 't-2' })).toMatchObject({
    status: 'unknown',
    code: 'verify_failed',
  });
});

test('a report is heard under a stop, with too large a result, and after the action has changed', async () => {
  const { bot, oncall } = business;
  const [large, edited] = [await started(), await started()];
  await oncall.stop();
  const done = await finish(bot, large, 'done', 'x'.repeat(300_000));
  expect(done).toMatchObject({
    status: 'executed',

    message: expect.stringMatching(/too large/),
  });
  await business.reconfigure(({ actions }) => {
    actions.run_job = { ...actions.run_job, performed_by: 'executor', manual: true, connection: 'shop' };
  });
  expect(await finish(bot, edited, 'done', 1)).toMatchObject({ status: 'executed', result: 1 });
});

test('a result is private and can be erased, and a report that comes after that is still heard', async () => {
  const { bot, oncall, system } = business;
  const [done, ruledOut] = [await started({ job: 'erased-1' }), await started({ job: 'erased-2' })];
  await finish(bot, done, 'done', 'a private result');
  await finish(bot, ruledOut, 'unknown', 'a private result');
  await oncall.resolve(ruledOut, 'none');
  expect(await system.local('audit', 'erase', '--target', 'job/erased-*')).toMatchObject({ exitCode: 0 });
  expect(await finish(bot, ruledOut, 'done', 'a private result')).toMatchObject({ code: 'late_effect' });
  const exported = await system.remote(oncall, ['audit', 'export']);
  expect(exported.stdout).toContain('OutcomeReported');
  expect(exported.stdout + system.logs()).not.toContain('a private result');
  expect(await oncall.read(done)).not.toHaveProperty('result');
});

test('approvals that are never started do not fill the backlog, and expire', async () => {
  const { bot } = business;
  await business.reconfigure((document) => {
    document.max_backlog = 2;
    document.policy.find(({ name }) => name === 'jobs').expires = '2s';
  });
  const proposals = [];
  for (let count = 0; count < 4; count++) proposals.push(await proposeJob(bot));
  expect(proposals.map(({ http }) => http)).toEqual([201, 201, 201, 201]);
  await bot.until(proposals[0], 'expired');
  expect(await start(bot, proposals[0])).toMatchObject({ http: 409, code: 'expired' });
});
