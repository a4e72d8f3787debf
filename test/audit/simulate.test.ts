import { randomUUID } from 'node:crypto';
import { impactOf } from '@countersign/audit';
import { loadConfiguration } from '@countersign/config';
import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { noteStep, plansOf, refundStep } from '../support/plans.ts';

const cents = {
  actions: ['refund_order'],
  per: '{{ observed.order.customer }}',
  sum: '{{ args.amount_cents }}',
  window: '24h',
};

const business = useBusiness({
  inProcess: true,
  edit(document) {
    document.policy = [{ name: 'anything', then: 'allow' }];
    document.limits = [
      { name: 'ceiling', ...cents, max: 500 },
      { name: 'budget', ...cents, max: 300, then: 'ask', role: 'release' },
    ];
  },
});

function ordersOfNewCustomer() {
  const customer = randomUUID();
  return () => business.order({ customer });
}

async function simulate(change, ...filter) {
  const { system, oncall } = business;
  system.write('candidate.yaml', business.configWith(change));
  return JSON.parse(
    (await system.remote(oncall, ['audit', 'simulate', 'candidate.yaml', '--json', ...filter])).stdout,
  );
}

const unrelated = ({ policy }) => policy.push({ name: 'never', when: false, then: 'deny' });

test('simulate says that a write was asked about, if its budget sent it back to people', async () => {
  const { system, bot } = business;
  const order = ordersOfNewCustomer();
  const made = await system.whileExecutorsAreDown(async () => {
    const proposals = [];
    for (const step of [refundStep(order(), 200), refundStep(order(), 200)])
      proposals.push(
        await bot.until(await bot.post('/v1/proposals', { ...step, key: randomUUID() }), 'approved'),
      );
    return proposals;
  });
  const readAll = () => Promise.all(made.map(business.oncall.read));
  await expect
    .poll(async () => (await readAll()).map(({ status }) => status).sort())
    .toEqual(['executed', 'pending']);
  const { id } = (await readAll()).find(({ status }) => status === 'pending');
  const was = { decision: 'ask', rules: ['budget'] };
  const itemsUnder = async (change) => (await simulate(change, '--proposal', id)).items;
  const asking = (role) => (document) => document.policy.push({ name: 'all', then: 'ask', role });
  expect(await itemsUnder(({ policy }) => policy.push({ name: 'none', then: 'deny' }))).toMatchObject([
    { was, would: { decision: 'deny' } },
  ]);
  expect(await simulate(asking('release'), '--proposal', id)).toMatchObject({
    items: [],
    changed: 0,
    unchanged: 1,
  });
  expect(await itemsUnder(({ limits }) => (limits[0].max = 300))).toMatchObject([
    { was, would: { code: 'limit_exceeded' }, atWrite: expect.any(String) },
  ]);
});

test('simulate judges a plan as a whole, also one that never ran, or says that it cannot', async () => {
  const since = new Date().toISOString();
  const order = ordersOfNewCustomer();
  const propose = (...steps) => plansOf(business.bot).propose(steps);
  const overCeiling = await propose(refundStep(order(), 300), refundStep(order(), 201));
  const cutShort = await propose(refundStep(order(), 501), refundStep(order(), 1));
  const waiting = await propose(refundStep(order(), 301), noteStep(order(), { $step: 0, path: 'id' }));
  expect([overCeiling, cutShort, waiting].map(({ status }) => status)).toEqual([
    'denied',
    'denied',
    'pending',
  ]);

  expect(await simulate(unrelated, '--since', since)).toMatchObject({ items: [], unchanged: 3 });
  const raised = await simulate(
    ({ limits }) => (limits[0].max = 600),
    '--since',
    since,
    '--action',
    'refund_order',
  );
  expect(raised).toMatchObject({ changed: 1, unjudged: 1, unchanged: 1 });
  expect(raised.items).toMatchObject([
    {
      id: overCeiling.id,
      action: 'plan',
      was: { code: 'limit_exceeded' },
      would: { decision: 'ask', rules: ['budget'] },
    },
    { id: cutShort.id, unjudged: expect.stringMatching(/^Step 2 .*observed\.order/) },
  ]);
  const when = "action.name == 'set_note' && args.note == 'x'";
  const feared = await simulate(
    ({ policy }) => policy.push({ name: 'x', when, then: 'ask' }),
    '--proposal',
    waiting.id,
  );
  expect(feared.items).toMatchObject([{ was: { rules: ['budget'] }, would: { rules: ['budget', 'x'] } }]);
});

test('an unrelated edit changes nothing for writes that raced for a budget', async () => {
  const { system, bot, oncall } = business;
  const made = await system.whileExecutorsAreDown(() =>
    Promise.all(
      Array.from({ length: 4 }, ordersOfNewCustomer).flatMap((order) =>
        [order(), order(), order()].map(async (one) =>
          bot.until(
            await bot.post('/v1/proposals', { ...refundStep(one, 200), key: randomUUID() }),
            'approved',
          ),
        ),
      ),
    ),
  );
  const countOf = async (wanted) =>
    (await Promise.all(made.map(oncall.read))).filter(({ status }) => status === wanted).length;
  await expect.poll(async () => [await countOf('executed'), await countOf('pending')]).toEqual([4, 8]);
  expect(await simulate(unrelated)).toMatchObject({ items: [] });
  const candidate = await loadConfiguration(`${system.folder}/candidate.yaml`);
  expect(await system.inLog(({ reader }) => impactOf(reader, candidate), 'read')).toMatchObject({
    changed: 0,
  });
});
