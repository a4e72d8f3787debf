import { hashedId, hashJson, sha256 } from '@countersign/core';
import { expect, test } from 'vitest';
import { connect, proposalOf } from '../mcp/clients.ts';
import { useNotifiedBusiness, webhook } from '../notifications/receiver.ts';

const { business, receiver } = useNotifiedBusiness({
  edit(document) {
    document.policy.push({ name: 'confirm', when: 'has(context.customer)', then: 'ask', by: 'requester' });
    document.policy.push({ name: 'notes', when: "action.name == 'set_note'", then: 'allow' });
    const per = '{{ args.order_id }}';
    document.limits = [{ name: 'refunds', actions: ['refund_order'], per, max: 5, window: '1h' }];
    document.breakers = [{ trigger: 'validation_failure', threshold: 1, scope: 'target' }];
    const everyone = { roles: ['finance', 'operator'], people: ['oncall'], requesters: true };
    document.notifications = { all: webhook('all', { ...everyone, include_private: true }) };
  },
});

const [CUSTOMER, KEY, NOTE] = ['planted@example.com', 'planted-key', 'planted note'];
const ORDERS = ['planted-refund', 'planted-note', 'planted-trip', 'planted-stop'];

/** Takes private text through every kind of stream. Returns the calls that were made. */
async function plant() {
  const { system, bot, reviewer, oncall, order, refund } = business;
  const [refunded, noted, tripping] = ORDERS.map((id) => order({ customer: CUSTOMER }, id));
  const [desk] = await system.as('desk-bot');
  const task = await desk.handOff({
    onBehalfOf: CUSTOMER,
    context: { customer: CUSTOMER },
    requesterToken: true,
  });
  const source = { reference: 'planted ticket', evidence: 'planted words' };
  const asked = await refund(task, refunded, 100, { key: KEY, source });
  await receiver.next('all', asked);
  const vote = { digest: asked.digest, comment: 'planted comment' };
  await system.withToken(task.minted.requesterToken).post(`/v1/proposals/${asked.id}/approve`, vote);
  expect(await reviewer.approve(asked)).toMatchObject({ status: 'executed' });

  const { call, finish } = await connect('v2', system.url, bot);
  const overMcp = proposalOf(await finish(await call('set_note', { order_id: noted.id, note: NOTE })));
  expect(overMcp.status).toBe('executed');

  const denied = [
    await refund(bot, tripping, -1, { key: KEY }),
    await bot.post(
      '/v1/proposals',
      { action: 'planted_action', args: { NOTE } },
      { traceparent: `00-${sha256(CUSTOMER).slice(0, 32)}-${'1'.repeat(16)}-01` },
    ),
  ];
  await oncall.post('/v1/stops', { scope: { target: `order/${ORDERS[3]}` }, reason: 'planted reason' });
  expect(await oncall.stops()).toHaveLength(2);
  await receiver.next(
    'all',
    await oncall.post('/v1/incidents', { agent: 'desk-bot', reason: 'planted reason' }),
  );
  return Promise.all([asked, overMcp, ...denied].map((proposal) => reviewer.read(proposal)));
}

/** What the first release would have recorded, which anyone could work out from a guess. */
function unkeyedHashesOf(logId, calls, events) {
  const targets = ORDERS.map((id) => `order/${id}`);
  const ofCall = ({ id, agent, onBehalfOf, context, action, args, key = null }) => {
    const origin = hashedId(logId, 'origin', agent, onBehalfOf, context);
    const recorded = events.find(({ data }) => data.proposalId === id && data.originHash).data.originHash;
    return [
      origin,
      hashedId(logId, 'operation', agent, action, key),
      hashJson([id.split('-')[0], action, args, null, null]),
      ...[origin, recorded].map((originHash) => hashedId(logId, 'intent', originHash, action, args)),
    ];
  };
  return [
    ...calls.flatMap(ofCall),
    ...targets.map((target) => hashedId(logId, 'target', target)),
    ...targets.map((target) => hashedId(logId, 'breaker', 'validation_failure', { target })),
    ...ORDERS.map((group) => hashedId(logId, 'limit', 'refunds', group)),
    hashedId(logId, 'sign-ins', CUSTOMER),
    ...[CUSTOMER, KEY, NOTE, ...ORDERS, ...targets].flatMap((text) => [sha256(text), hashJson(text)]),
  ].map((hash) => hash.slice(0, 24));
}

test('an export without payloads, the log lines and the metrics confirm no guess at private text', async () => {
  const { system, oncall } = business;
  const calls = await plant();
  const { stdout: exported } = await system.local('audit', 'export', '--no-payloads');
  const [{ logId }, ...lines] = exported
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const events = lines.flatMap(({ event }) => event ?? []);
  expect(events.map(({ stream }) => stream.split('-')[0])).toEqual(
    expect.arrayContaining([
      'operation',
      'intent',
      'target',
      'limit',
      'breaker',
      'stops',
      'incidents',
      'delivery',
    ]),
  );

  const metrics = await fetch(`${system.url}/metrics`, {
    headers: { authorization: `Bearer ${oncall.token}` },
  });
  const allLines = [exported, system.logs(), await metrics.text()].flatMap((text) => text.split('\n'));
  const guesses = ['planted', ...unkeyedHashesOf(logId, calls, events)];
  expect(allLines.filter((line) => guesses.some((guess) => line.includes(guess)))).toEqual([]);
});
