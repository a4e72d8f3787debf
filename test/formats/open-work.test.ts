import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { connect, proposalOf } from '../mcp/clients.ts';
import { runCommand } from '../support/command.ts';
import { CREDENTIALS } from '../support/target.ts';
import { serveFrozen } from './serve.ts';

/** A digest covers the address that was shown, so the target must be where it was. */
const FROZEN_PORT = 17411;

const FROZEN = join(import.meta.dirname, 'v1-open-work');
const { proposals, stopId, unknownKey } = JSON.parse(readFileSync(join(FROZEN, 'expected.json'), 'utf8'));

let server, cwd, target, bot, reviewer, oncall;
const order = (id, note = 'old') => target.add('orders', { note, refunded_cents: 0 }, id);

beforeEach(async () => {
  server = await serveFrozen(FROZEN, { targetPort: FROZEN_PORT, variables: { REGION: 'eu-west' } });
  ({ cwd, target } = server);
  [bot, reviewer, oncall] = ['bot', 'reviewer', 'oncall'].map(server.as);
});

test('the proposal that was waiting runs once it is approved', async () => {
  const paid = order('waiting');
  expect(await reviewer.approve(proposals.waiting)).toMatchObject({ status: 'executed' });
  expect(paid.writesReceived()).toMatchObject([
    { body: { amount_cents: 100 }, headers: { 'x-region': 'eu-west' } },
  ]);
});

test('retries find their writes, by a key, by a derived key and over MCP', async () => {
  const { call } = await connect('v2', server.url(), bot);
  const requests = target.requests.filter(({ method }) => method !== 'GET').length;
  expect([
    await bot.propose('refund', { id: 'spent', cents: 600 }, { key: 'spent' }),
    await bot.propose('refund_once', { id: 'once', cents: 5 }),
    proposalOf(await call('set_note', { id: 'mcp', note: 'new' })),
  ]).toMatchObject(['spent', 'once', 'mcp'].map((name) => ({ id: proposals[name].id, replayed: true })));
  expect(target.requests.filter(({ method }) => method !== 'GET')).toHaveLength(requests);
});

test('the write that could be undone still can', async () => {
  const noted = order('noted', 'new');
  const undo = await oncall.post(`/v1/proposals/${proposals.noted.id}/undo?wait=60`, {
    reason: 'A mistake.',
  });
  expect([undo.status, noted.record.note]).toEqual(['executed', 'old']);
});

test('the stop holds until it is lifted', async () => {
  const setNote = (id) => bot.propose('set_note', { id: order(id).id, note: 'new' });
  expect([(await setNote('stopped-1')).status, (await setNote('free')).status]).toEqual([
    'stopped',
    'executed',
  ]);
  await oncall.resume({ id: stopId });
  expect((await setNote('stopped-2')).status).toBe('executed');
});

test('the unknown write holds its target, and is reconciled', async () => {
  order('unknown');
  expect(await bot.propose('set_note', { id: 'unknown', note: 'new' })).toMatchObject({
    code: 'target_unresolved',
  });
  await fetch(`${target.url}/orders/unknown/refunds`, {
    method: 'POST',
    headers: { authorization: `Bearer ${CREDENTIALS.WRITE_TOKEN}`, 'idempotency-key': unknownKey },
    body: JSON.stringify({ amount_cents: 50 }),
  });
  // An old doubt is looked into only every few minutes, and as the views are rebuilt.
  await server.restart(() => runCommand(['audit', 'rebuild', '--data', 'data'], { cwd }));
  expect(await bot.until(proposals.unknown, 'executed')).toMatchObject({ result: { amount_cents: 50 } });
});

test('the limit keeps what was spent, also under a new name, and the longer log verifies', async () => {
  order('waiting');
  await reviewer.approve(proposals.waiting);
  const file = join(cwd, 'countersign.yaml');
  const renamed = readFileSync(file, 'utf8').replace('name: refunds', 'name: all-refunds');
  await server.restart(() => writeFileSync(file, renamed));
  const refund = async (cents) =>
    (await bot.propose('refund', { id: order(`of-${cents}`).id, cents })).status;
  expect([await refund(251), await refund(250)]).toEqual(['denied', 'executed']);
  expect(await runCommand(['audit', 'verify', '--data', 'data'], { cwd })).toMatchObject({ exitCode: 0 });
});
