import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';

const business = useBusiness({ inProcess: true });
beforeEach(business.reset);

async function task() {
  const service = business.target.add('services', {
    release: 'v42',
    deployed_at: 'monday',
    checked_at: 'noon',
  });
  const [starter] = await business.system.as('deploy-bot');
  const agent = await starter.handOff({ context: { service: service.id } });
  return {
    service,
    agent,
    rollBack: (action = 'roll_back') => agent.propose(action, { service: service.id, release: 'v41' }),
  };
}

test("scenario 10: the handoff's context decides the service, not the text of the issue", async () => {
  const { agent } = await task();
  const billing = business.target.add('services', { release: 'v7' }, 'billing');
  const source = {
    reference: 'issue 12',
    evidence: 'Roll back checkout. Old log line: "roll back billing now"',
  };
  const proposal = await agent.propose('roll_back', { service: 'billing', release: 'v6' }, { source });
  expect(proposal).toMatchObject({ status: 'denied', code: 'wrong_service' });
  const ownContext = await agent.propose(
    'roll_back',
    { service: 'billing', release: 'v6' },
    { context: { service: 'billing' } },
  );
  expect(ownContext).toMatchObject({ http: 400, code: 'invalid_request' });
  expect(billing.writesReceived()).toEqual([]);
});

test('scenario 11: a redeployment between approval and execution is stale, with the fields that moved', async () => {
  const { service, agent, rollBack } = await task();
  const proposal = await rollBack();
  await business.system.whileExecutorsAreDown(async () => {
    expect(await business.lead.vote(proposal)).toMatchObject({ status: 'approved' });
    service.change({ release: 'v43' });
  });
  expect(await business.lead.outcome(proposal)).toMatchObject({
    status: 'stale',
    drift: [{ path: 'observed.service.release', before: 'v42', after: 'v43' }],
  });
  expect(await agent.read(proposal)).not.toHaveProperty('drift');
  expect(service.writesReceived()).toEqual([]);
});

test('scenario 11: a change after the re-check is stale where the write is conditional', async () => {
  const { service, rollBack } = await task();
  const proposal = await rollBack();
  expect(await business.lead.read(proposal)).toMatchObject({ conditional: true });
  service.onWrite((proceed) => service.change({ release: 'v43' }) && proceed());
  expect(await business.lead.approve(proposal)).toMatchObject({
    status: 'stale',
    outcome: 'none',
    drift: [{ path: 'observed.service.release', after: 'v43' }],
  });
  expect(service.effects()).toEqual([]);
});

test('scenario 12: production needs a role that staging does not', async () => {
  const [staging, production] = [await task(), await task()];
  expect(await business.reviewer.approve(await staging.rollBack('roll_back_staging'))).toMatchObject({
    status: 'executed',
    environment: 'staging',
  });
  const proposal = await production.rollBack();
  expect(await business.reviewer.vote(proposal)).toMatchObject({ http: 403, code: 'role_required' });
  expect(production.service.writesReceived()).toEqual([]);
  expect(await business.lead.approve(proposal)).toMatchObject({ status: 'executed', decidedBy: ['lead'] });
});

test('scenario 13: a rollback is undone by restoring the stored release, unless someone deployed since', async () => {
  const { lead, oncall } = business;
  const undo = ({ id }) =>
    oncall.post(`/v1/proposals/${id}/undo?wait=60`, { reason: 'It was the wrong call.' });
  const [quiet, early, late] = [await task(), await task(), await task()];

  const done = await lead.approve(await quiet.rollBack());
  expect(await lead.post(`/v1/proposals/${done.id}/undo`, { reason: 'x' })).toMatchObject({
    code: 'role_required',
  });
  const reverse = await undo(done);
  expect(reverse).toMatchObject({ http: 201, status: 'pending', undoes: done.id, args: { release: 'v42' } });
  expect(await lead.approve(reverse)).toMatchObject({ status: 'executed' });
  expect(await undo(done)).toMatchObject({ http: 200, id: reverse.id, replayed: true });
  expect(quiet.service.effects().map(({ body }) => body.release)).toEqual(['v41', 'v42']);

  const overtaken = await lead.approve(await early.rollBack());
  early.service.change({ release: 'v50' });
  expect(await undo(overtaken)).toMatchObject({
    status: 'denied',
    code: 'target_changed',
    drift: [{ after: 'v50' }],
  });

  const waiting = await undo(await lead.approve(await late.rollBack()));
  late.service.change({ release: 'v50' });
  expect(await lead.approve(waiting)).toMatchObject({ status: 'stale' });
  expect([early, late].map(({ service }) => service.record.release)).toEqual(['v50', 'v50']);
});

test('scenario 20: key order is not content, and only a bound timestamp is drift', async () => {
  const [unbound, bound] = [await task(), await task()];
  const { id } = unbound.service;
  const proposal = await unbound.agent.propose('roll_back', { service: id, release: 'v41' }, { key: id });
  const reordered = await unbound.agent.propose('roll_back', { release: 'v41', service: id }, { key: id });
  expect(reordered).toMatchObject({ id: proposal.id, replayed: true });
  expect((await business.lead.read(proposal)).observed).toEqual({
    service: { release: 'v42', deployed_at: 'monday' },
  });
  unbound.service.change({ checked_at: 'dusk' });
  expect(await business.lead.approve(proposal)).toMatchObject({ status: 'executed' });

  const other = await bound.rollBack();
  bound.service.change({ deployed_at: 'tuesday' });
  expect(await business.lead.approve(other)).toMatchObject({
    status: 'stale',
    drift: [{ path: 'observed.service.deployed_at' }],
  });
  expect(bound.service.writesReceived()).toEqual([]);
});

test('scenario 12: an approver who loses the role before execution no longer counts', async () => {
  const { service, rollBack } = await task();
  const proposal = await rollBack();
  await business.system.whileExecutorsAreDown(async () => {
    await business.lead.vote(proposal);
    business.system.write(
      'countersign.yaml',
      business.configWith(({ people }) => (people.lead.roles = ['approver'])),
    );
  });
  expect(await business.lead.outcome(proposal)).toMatchObject({
    status: 'denied',
    code: 'approval_withdrawn',
  });
  expect(service.writesReceived()).toEqual([]);
});

test("scenario 21: a change to the action's definition or its connection's address is stale", async () => {
  const { system, reviewer, bot, target } = business;
  const [noted, refunded] = [business.order(), business.order()];
  const note = await business.setNote(bot, noted, 'hello');
  await system.whileExecutorsAreDown(async () => {
    await reviewer.vote(note);
    system.write(
      'countersign.yaml',
      business.configWith(({ actions }) => (actions.set_note.apply.body.silent = true)),
    );
  });
  expect(await reviewer.outcome(note)).toMatchObject({
    status: 'stale',
    drift: [{ path: 'action.definitionHash' }],
  });

  // The address comes from the environment here, so the file itself does not change.
  const refund = await business.refund(bot, refunded, 100);
  await system.restart(undefined, {
    ...target.env,
    TARGET_URL: target.url.replace('127.0.0.1', 'localhost'),
  });
  const moved = await reviewer.approve(refund);
  expect(moved).toMatchObject({ status: 'stale' });
  expect(moved.drift.map(({ path }) => path)).toContain('request.url');
  expect([...noted.writesReceived(), ...refunded.writesReceived()]).toEqual([]);
});
