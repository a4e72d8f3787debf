import { randomBytes } from 'node:crypto';
import { sourceOfLog, verify } from '@countersign/audit';
import { digestOf, operationIdOf, operationStream, standingUsesStream } from '@countersign/core';
import { expect, test } from 'vitest';
import { ruleIn, useStanding } from '../support/standing.ts';

const { business, active, find, end, given } = useStanding();

test('it ends for good with its giver’s role, its rule or its action, and survives other changes', async () => {
  const { system, lead, reconfigure } = business;
  const [byReviewer, byLead] = [await given(), await given({}, lead)];
  await reconfigure((document) => (document.people.reviewer.roles = ['approver']));
  expect((await byReviewer.again()).status).toBe('pending');
  expect((await byLead.again()).status).toBe('executed');
  const endings = () => system.inLog(({ reader }) => reader.store.read('standing', 0), 'read');
  await expect
    .poll(async () => (await endings()).map(({ event }) => event.data))
    .toContainEqual(expect.objectContaining({ standingId: byReviewer.id, cause: 'authority_lost' }));

  await reconfigure((document) => (ruleIn(document, 'refunds').when += ' && true'));
  expect((await byLead.again()).status).toBe('pending');
  const underNewRule = await given();
  await reconfigure((document) => {
    ruleIn(document, 'refunds').when += ' && true';
    document.actions.refund_order.apply.body.note = 'changed';
  });
  expect((await underNewRule.again()).status).toBe('pending');
  await reconfigure();
  expect((await byReviewer.again()).status).toBe('pending');
});

test('its terms are private, erasing its proposal erases and ends it, and the log still verifies', async () => {
  const { system } = business;
  const { order, id, again } = await given({ when: "target != 'order/kept-private'" });
  const filter = { proposal: (await again()).id };
  expect(await system.inLog(({ reader }) => verify(sourceOfLog(reader, { filter })), 'read')).toMatchObject({
    faults: [],
  });
  const stored = async () =>
    JSON.stringify(await system.inLog(({ reader }) => reader.store.readAll(undefined, 5000), 'read'));
  const origin = () =>
    system.inLog(({ reader }) => reader.store.read(`operation-${id.slice(9, 33)}`, 0), 'read');
  expect(JSON.stringify(await origin())).toContain('kept-private');
  expect(await stored()).not.toContain('kept-private');
  expect(await system.verify()).toMatchObject({ faults: [] });

  expect(await system.local('audit', 'erase', '--target', `order/${order.id}`)).toMatchObject({
    exitCode: 0,
  });
  expect(JSON.stringify(await origin())).not.toContain('kept-private');
  expect(await find(id)).toBeUndefined();
  expect((await again()).status).toBe('pending');
  expect(await system.verify()).toMatchObject({
    faults: [],
    unchecked: expect.arrayContaining([expect.objectContaining({ code: 'standing_terms_unknown' })]),
  });
});

test('it survives a restart, but neither another address for its connection nor a restore', async () => {
  const { system, target, oncall } = business;
  const { id, again } = await given();
  await system.restart(undefined, {
    ...target.env,
    TARGET_URL: target.url.replace('127.0.0.1', 'localhost'),
  });
  expect(await find(id)).toBeDefined();
  expect((await again()).status).toBe('pending');
  await system.restart(async () => expect(await system.local('restore')).toMatchObject({ exitCode: 0 }));
  for (const stop of await oncall.stops()) await oncall.resume(stop);
  expect(await active()).toEqual([]);
});

/** With stolen keys, records a copy of a write that ran, as far as `lastType`. */
async function forgeCopyOf(
  log,
  write,
  { lastType = 'ExecutionSucceeded', standingId, target, isCounted = true },
) {
  const operationId = randomBytes(12).toString('hex');
  const proposalId = `${operationId}-1`;
  const history = await log.reader.store.read(operationStream(operationIdOf(write.id)).name, 0);
  const details = structuredClone(history[0].payload.value);
  Object.assign(details.review, { proposalId }, target && { targets: [target] });
  const digest = digestOf(details.nonce, details.review);
  for (const { event, payload } of history) {
    const { type } = event;
    const data = { ...event.data, proposalId, ...(event.data.digest && { digest }) };
    if (data.standing) data.standing = { ...data.standing, id: standingId };
    const { journal } = log.signer(log.reader.keyring.keys.get(event.keyId).signer);
    const use = { type: 'StandingUsed', data: { standingId, usedBy: proposalId } };
    if (type === 'ExecutionStarted' && isCounted)
      await journal.record(standingUsesStream(standingId), () => [use]);
    const draft = { type, data, payload: type === 'ProposalMade' ? details : payload?.value };
    await journal.record(operationStream(operationId), () => [draft]);
    if (type === lastType) break;
  }
  return { id: proposalId };
}

test('the executor does not take policy’s word for one, and `audit verify` names a forged, ended or overdrawn one', async () => {
  const { system, reviewer } = business;
  const [open, single, ended] = [await given(), await given({ uses: 1 }), await given()];
  const [ofOpen, ofSingle, ofEnded] = [await open.again(), await single.again(), await ended.again()];
  await end(reviewer, ended.id);
  let allowed;
  await system.restart(() =>
    system.inLog(async (log) => {
      allowed = await forgeCopyOf(log, ofEnded, { standingId: open.id, lastType: 'ProposalAllowed' });
      await forgeCopyOf(log, ofOpen, { standingId: `standing_${ofOpen.id}` });
      await forgeCopyOf(log, ofOpen, { standingId: open.id, target: 'order/another' });
      await forgeCopyOf(log, ofOpen, { standingId: open.id, isCounted: false });
      await forgeCopyOf(log, ofSingle, { standingId: single.id });
      await forgeCopyOf(log, ofEnded, { standingId: ended.id });
    }),
  );
  await reviewer.until(allowed, 'pending');
  expect((await system.verify()).faults.map(({ code, message }) => `${code}: ${message}`)).toEqual([
    expect.stringMatching(`forged_standing: .*standing_${ofOpen.id} was never given`),
    expect.stringMatching(`forged_standing: .*${open.id} does not cover it`),
    expect.stringMatching(`standing_overdrawn: .*no use of its standing approval ${open.id}`),
    expect.stringMatching(
      `standing_overdrawn: .*use 2 of the standing approval ${single.id}, which allows 1`,
    ),
    expect.stringMatching(`unapproved_effect: .*${ended.id} had been ended`),
  ]);
});
