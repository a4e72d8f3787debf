import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { CALLS, CONFIG, handOff, replay } from '../../examples/retail/replay.js';
import { startShop } from '../../examples/retail/shop.js';
import { apiClient } from '../support/api-client.ts';
import { runCommand } from '../support/command.ts';
import { ROOT, run, startServing } from '../support/program.ts';
import { deployRetail } from './deployment.ts';

const EXAMPLE = join(ROOT, 'examples', 'retail');
const program = join(EXAMPLE, 'replay.js');

describe('the commands in the manual', () => {
  test('every case passes, with no warning', async () => {
    const checked = await runCommand([
      'check',
      '--config',
      CONFIG,
      '--cases',
      join(EXAMPLE, 'cases.yaml'),
      '--json',
    ]);
    expect(checked).toMatchObject({ exitCode: 0 });
    expect(JSON.parse(checked.stdout).warnings).toEqual([]);
  });

  test('calls sent twice are replayed, and the shop receives each approved write once', async () => {
    const { stdout, exitCode } = await run(['--twice', '--json'], { program });
    const summary = JSON.parse(stdout);
    expect(exitCode).toBe(0);
    expect(summary).toMatchObject({
      reads: { total: 13, executed: 12, denied: 1 },
      writes: { total: 13, executed: 8, denied: 5 },
      asked: { customer: 8, reviewer: 3 },
      repeatsReplayed: 13,
      shopWrites: 8,
      activeStops: 0,
    });
    expect(summary.refusedWrites.map(({ code }) => code)).toEqual([
      'gift_card_too_low',
      'refund_method_blocked',
      'out_of_stock',
      'not_pending',
      'order_not_found',
    ]);
  });

  test('in plans the same writes run on fewer confirmations, and the log can be kept', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'countersign-kept-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const { stdout } = await run(['--plans', '--json', '--keep', join(folder, 'data')], { program });
    expect(JSON.parse(stdout)).toMatchObject({
      writes: { total: 13, executed: 8, denied: 5 },
      asked: { customer: 6, reviewer: 2 },
      shopWrites: 8,
    });
    expect(existsSync(join(folder, 'data', 'keys'))).toBe(true);
  });

  test('proposals left waiting can be approved with the printed tokens', async () => {
    const serving = await startServing(['--leave-waiting'], { program });
    try {
      await expect.poll(() => serving.output.stdout).toContain('Ctrl-C');
      const printed = [...serving.output.stdout.matchAll(/TOKEN=(\S+).*?approve (\S+)/gs)];
      expect(printed).toHaveLength(2);
      for (const [, token, id] of printed) {
        const person = apiClient(() => serving.url, token);
        expect(await person.approve(await person.read({ id }))).toMatchObject({ status: 'executed' });
      }
    } finally {
      await serving.stop();
    }
  });

  test.each([
    ['--calls', CONFIG, 'countersign.yaml:1 is not a call'],
    ['--keep', EXAMPLE, 'exists already'],
    ['--database', CALLS, "calls.jsonl as the shop's database"],
  ])('a wrong file for %s is named', async (option, file, message) => {
    const failed = await run([option, file], { program });
    expect(failed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  });
});

describe('a conversation', () => {
  let system, agent, customer;
  const as = (token) => apiClient(() => system.url, token);
  const cancel = (id) => agent.propose('cancel_pending_order', { order_id: id, reason: 'no longer needed' });

  beforeAll(async () => void (system = await deployRetail()));
  afterAll(() => system?.stop());
  beforeEach(async () => {
    system.shop.records.reset();
    const { token, requesterToken } = await handOff(system, 'customer_b');
    [agent, customer] = [as(token), as(requesterToken)];
  });

  test("another customer's order looks like a missing one, even to the requester", async () => {
    const [foreign, missing] = [await cancel('#W1'), await cancel('#W9')];
    expect(foreign).toMatchObject({ code: 'order_not_found', message: missing.message.replace('W9', 'W1') });
    expect(JSON.stringify(await customer.read(foreign))).not.toContain('customer_a');
  });

  test('another customer can be neither found, read nor changed', async () => {
    const { address } = system.shop.records.get('users', 'customer_b');
    const denied = [
      await agent.propose('find_user_id_by_email', { email: 'customer_a@example.com' }),
      await agent.propose('get_user_details', { user_id: 'customer_a' }),
      await agent.propose('modify_user_address', { user_id: 'customer_a', ...address }),
    ];
    expect(denied.map(({ code }) => code)).toEqual(['not_identified', 'other_customer', 'other_customer']);
  });

  test('a large refund needs both its own customer and finance', async () => {
    const proposal = await cancel('#W4');
    const stranger = as((await handOff(system, 'customer_a')).requesterToken);
    expect((await agent.vote(proposal)).http).toBe(403);
    expect((await stranger.vote(proposal)).http).toBe(404);
    expect(await as(system.tokens.reviewer).vote(proposal)).toMatchObject({ status: 'pending' });
    expect(await customer.approve(proposal)).toMatchObject({ status: 'executed' });
  });

  test('staff can undo a change of address', async () => {
    const user = system.shop.records.get('users', 'customer_b');
    const { address } = user;
    const moved = await agent.propose('modify_user_address', { user_id: 'customer_b', ...address, zip: '1' });
    await customer.approve(moved);
    expect(user.address.zip).toBe('1');
    const undo = await as(system.tokens.oncall).post(`/v1/proposals/${moved.id}/undo?wait=60`, {
      reason: 'A wrong zip code.',
    });
    expect(await as(system.tokens.reviewer).approve(undo)).toMatchObject({ status: 'executed' });
    expect(user.address).toEqual(address);
  });

  const address = {
    address1: '1 Quay',
    address2: '',
    city: 'Hull',
    state: 'MA',
    country: 'USA',
    zip: '02045',
  };
  const pay = (method) => ['modify_pending_order_payment', { order_id: '#W3', payment_method_id: method }];
  const swap = (order_id, payment_method_id) => [
    'modify_pending_order_items',
    { order_id, item_ids: ['301'], new_item_ids: ['302'], payment_method_id },
  ];
  const redirect = ['modify_pending_order_address', { order_id: '#W3', ...address }];
  const move = ['modify_user_address', { user_id: 'customer_a', ...address }];
  const drop = (order_id) => ['cancel_pending_order', { order_id, reason: 'no longer needed' }];
  const add = ['calculate', { expression: '1 + 1' }];

  test.each([
    ['a step fails whatever came before', [redirect, drop('#W9'), move], ['denied', 'executed']],
    [
      'a step fails only after an earlier one',
      [swap('#W3', 'paypal_a'), redirect, move],
      ['partial', 'executed'],
    ],
    [
      'a step passes only after an earlier one',
      [pay('gift_card_a'), pay('paypal_a'), move],
      ['denied', 'executed', 'executed'],
    ],
    [
      'a step spends what an earlier one refunded',
      [pay('gift_card_a'), add, drop('#W3'), swap('#W1', 'gift_card_a')],
      ['executed', 'executed', 'executed'],
    ],
  ])('in plans, each write fares as it does alone when %s', async (name, listed, statuses) => {
    const calls = listed.map(([tool, args], seq) => ({ seq, tool, arguments: args }));
    const [alone] = await replay(system, [{ name, calls }]);
    const [planned] = await replay(system, [{ name, calls }], { plans: true });
    const fatesOf = ({ results }) => results.map(({ proposal: { status, code } }) => ({ status, code }));
    expect(fatesOf(planned)).toEqual(fatesOf(alone));
    expect(planned.changedRecords).toEqual(alone.changedRecords);
    expect(planned.requests.map(({ proposal }) => proposal.status)).toEqual(statuses);
  });

  test('the shop by itself enforces no rule', async () => {
    const order = { ...system.shop.records.get('orders', '#W5'), status: 'delivered' };
    const writeToken = randomUUID();
    const shop = await startShop({ database: { orders: { W5: order }, users: {} }, writeToken });
    const reply = await apiClient(() => shop.url, writeToken).post('/orders/W5/cancellation', { reason: '' });
    await shop.close();
    expect(reply).toMatchObject({ http: 200, status: 'cancelled' });
  });
});
