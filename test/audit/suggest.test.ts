import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { useBusiness } from '../support/business.ts';

const AGENTS = [
  'steady',
  'vetoed',
  'edited',
  'undone',
  'erased',
  'narrow',
  'confirmed',
  'unlucky',
  'noter',
  'planner',
];

// Each case has an agent of its own, since a rule is drawn for one agent.
const shop = useBusiness({
  inProcess: true,
  edit(document) {
    for (const name of AGENTS)
      document.agents[name] = { actions: ['refund_order', 'set_note'], targets: ['order/**'] };
    document.policy.push({
      name: 'confirm',
      when: "agent.name == 'confirmed' && now > timestamp('2020-01-01T00:00:00Z') && size(earlier) < 2",
      then: 'ask',
      by: 'requester',
    });
    document.agents.confirmed.handoff = 'required';
    document.breakers = [];
  },
});
const suggest = (name, ...flags) =>
  shop.system.local('audit', 'suggest', '--agent', name, '--min-approvals', '3', ...flags);
const found = async (name, ...flags) => JSON.parse((await suggest(name, '--json', ...flags)).stdout);
const agent = async (name) => (await shop.system.as(name))[0];
const refund = async (name, cents, order = shop.order()) => shop.refund(await agent(name), order, cents);
async function approved(name, amounts, order?) {
  for (const cents of amounts)
    expect(await shop.reviewer.approve(await refund(name, cents, order))).toMatchObject({
      status: 'executed',
    });
}
async function notes(name) {
  const made = [];
  for (let count = 0; count < 5; count++)
    made.push(
      await shop.reviewer.approve(await shop.setNote(await agent(name), shop.order(), `Note ${count}`)),
    );
  return made;
}
/** Adds what was printed to the end of the file, whose last key is `policy`. */
async function paste(printed) {
  const text = shop.configWith((document) => {
    const { policy } = document;
    delete document.policy;
    document.policy = policy;
  });
  await shop.system.reconfigure(text + printed);
}

test('a rule is drawn from earlier approvals, tested on later ones, and works as printed: in shadow, and then adopted', async () => {
  await approved('steady', [100, 300, 900]);
  await shop.reviewer.reject(await refund('steady', 800), 'Too much.');
  await approved('steady', [200, 150, 250, 310]);
  const { stdout } = await suggest('steady');
  expect(parse(stdout)).toEqual([
    {
      name: 'allow-steady-refund_order',
      when: "action.name == 'refund_order' && agent.name == 'steady' && !action.isUndo && args.amount_cents >= 100 && args.amount_cents <= 300",
      ...{ then: 'allow', instead_of: ['refunds'], shadow: true },
    },
  ]);
  expect(stdout).toMatch(
    /Drawn from .* covers 3 of 4 approvals, spares 3 of 4 votes, allows 0 of 1 objection\./,
  );
  expect(stdout).toMatch(/Tested on .* covers 2 of 3 approvals, spares 2 of 3 votes/);
  expect(stdout).toContain('2 are about a requester or target that is new');

  await paste(stdout);
  const watched = await refund('steady', 200);
  expect(watched.status).toBe('pending');
  expect((await shop.reviewer.events(watched)).at(-1).data.shadow).toEqual({
    rules: ['allow-steady-refund_order'],
    decision: 'allow',
  });
  await paste(stdout.replace('    shadow: true\n', ''));
  expect((await refund('steady', 200)).status).toBe('executed');
  expect((await refund('steady', 301)).status).toBe('pending');
  expect(await shop.system.verify()).toMatchObject({ ok: true });
  await shop.reset();
});

test('where only the default rule asks, a plain allow is printed, and names what it leaves free', async () => {
  await notes('noter');
  const { stdout } = await suggest('noter');
  expect(stdout).toContain('It allows any value of args.order_id and args.note.');
  expect(parse(stdout)[0]).not.toHaveProperty('instead_of');
  await paste(stdout.replace('    shadow: true\n', ''));
  expect((await shop.setNote(await agent('noter'), shop.order(), 'Hello')).status).toBe('executed');
  await shop.reset();
});

describe('no rule is suggested', () => {
  const causeFor = async (name, ...flags) => {
    const { suggestions, withheld } = await found(name, ...flags);
    expect(suggestions).toEqual([]);
    return withheld[0];
  };

  test('if it would have allowed a later rejection, or if there is too little evidence', async () => {
    await approved('vetoed', [100, 200, 300, 150, 250]);
    const { id } = await shop.reviewer.reject(await refund('vetoed', 200), 'No.');
    expect(await causeFor('vetoed')).toMatchObject({ cause: 'allows_objected', proposalId: id });
    const { stdout } = await shop.system.local('audit', 'suggest', '--agent', 'vetoed');
    expect(stdout).toContain(
      'too little evidence, with 5 approvals. A rule must cover 10 earlier and 5 later ones.',
    );
  });

  test('if it would have allowed what a person edited', async () => {
    await approved('edited', [100, 200, 300, 150, 250]);
    const order = shop.order();
    const { id } = await refund('edited', 200, order);
    const edit = await shop.lead.post(`/v1/proposals/${id}/revise?wait=60`, {
      args: { order_id: order.id, amount_cents: 120 },
    });
    expect(edit).toMatchObject({ status: 'pending' });
    expect(await causeFor('edited')).toMatchObject({ cause: 'allows_objected', proposalId: id });
  });

  test('if it would have allowed a step of a rejected plan, and an approved plan is no evidence', async () => {
    await notes('planner');
    const plan = async (key) => {
      const steps = [{ action: 'set_note', args: { order_id: shop.order().id, note: key } }];
      return (await agent('planner')).post('/v1/plans?wait=60', { key, steps });
    };
    await shop.reviewer.approve(await plan('approved'));
    const { id } = await shop.reviewer.reject(await plan('rejected'), 'No.');
    expect(await found('planner')).toMatchObject({
      ...{ approved: 5, setAside: { spared: 2 }, suggestions: [] },
      withheld: [{ cause: 'allows_objected', proposalId: id }],
    });
  });

  test('if it would have allowed what a person undid', async () => {
    await notes('undone');
    const { id } = await shop.reviewer.approve(
      await shop.setNote(await agent('undone'), shop.order(), 'Oops'),
    );
    expect(await shop.oncall.post(`/v1/proposals/${id}/undo`, { reason: 'A mistake.' })).toMatchObject({
      http: 201,
    });
    expect(await causeFor('undone', '--action', 'set_note')).toMatchObject({
      cause: 'allows_objected',
      proposalId: id,
    });
  });

  test('if a rejection was erased, until --since leaves it out', async () => {
    const order = shop.order();
    const { id } = await shop.reviewer.reject(await refund('erased', 4000, order), 'No.');
    await shop.system.local('audit', 'erase', '--target', `order/${order.id}`);
    const since = new Date().toISOString();
    await approved('erased', [100, 200, 300, 150, 250]);
    expect(await causeFor('erased')).toMatchObject({ cause: 'unjudged_objection', proposalId: id });
    expect((await found('erased', '--since', since)).suggestions).toHaveLength(1);
  });

  test('from approvals that are all about one target', async () => {
    await approved('narrow', [100, 200, 300, 150, 250], shop.order());
    expect(await causeFor('narrow')).toMatchObject({ cause: 'too_few_subjects' });
  });

  test('from approvals that did not run', async () => {
    const order = shop.order();
    const proposal = await refund('unlucky', 100, order);
    order.onWrite(() => ({ status: 422, body: {} }));
    expect(await shop.reviewer.approve(proposal)).toMatchObject({ status: 'failed' });
    await refund('unlucky', 100);
    expect(await found('unlucky')).toMatchObject({ approved: 0, setAside: { unfinished: 2 } });
  });

  test('from an export that may hide a rejection', async () => {
    shop.system.write(
      'part.jsonl',
      (await shop.system.local('audit', 'export', '--agent', 'unlucky')).stdout,
    );
    expect(await suggest('unlucky', '--from', 'part.jsonl')).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('Give a whole one'),
    });
  });
});

test("a rule may replace staff's review, and never the requester's consent", async () => {
  for (const [index, cents] of [100, 200, 300, 150, 250].entries()) {
    const task = await (
      await agent('confirmed')
    ).handOff({ onBehalfOf: `customer-${index}`, requesterToken: true });
    const customer = shop.system.withToken(task.minted.requesterToken);
    const proposal = await shop.refund(task, shop.order(), cents);
    await customer.vote(proposal);
    await shop.reviewer.approve(proposal);
    if (index === 0) await customer.approve(await shop.setNote(task, shop.order(), 'Thanks'));
  }
  expect(await found('confirmed')).toMatchObject({
    setAside: { consent: 1 },
    suggestions: [
      { rule: { instead_of: ['refunds'] }, earlier: { votesSpared: 3 }, later: { votesSpared: 2 } },
    ],
  });
});
