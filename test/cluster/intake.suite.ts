import { loadMessageCodec } from '@countersign/bus';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { followTopic, outsideAgent } from './outside-agent.ts';

export function editForIntake(document) {
  document.breakers = [];
  document.actions.refund_once = { ...document.actions.refund_order, key: '{{ args.order_id }}' };
  for (const agent of ['support-bot', 'second-bot']) document.agents[agent].actions.push('refund_once');
}

export function intakeSuite(business) {
  let send, outcomes, deadLetters, codec;

  async function newAgent(name) {
    const keyFile = JSON.parse((await business.system.local('key', 'create', name)).stdout);
    return { keyFile, send: outsideAgent(business.system, keyFile) };
  }
  beforeAll(async () => {
    [{ send }, codec] = await Promise.all([newAgent('support-bot'), loadMessageCodec()]);
    [outcomes, deadLetters] = ['outcomes', 'dead-letters'].map((name) =>
      followTopic(business.system.topology, name),
    );
  });
  afterAll(() => [outcomes, deadLetters].forEach((topic) => topic?.stop()));

  const events = () => outcomes.values.map(codec.decodeEvent);
  const answersTo = ({ receipt }) => events().flatMap(({ data }) => (data.receipt === receipt ? [data] : []));
  async function answerTo(sent) {
    const find = () => answersTo(sent).find(({ expiresAtMs }) => expiresAtMs === sent.expiresAtMs);
    await expect.poll(find).toBeDefined();
    return find();
  }
  /** As the manual says: only what comes from the first answer on counts. */
  async function endOf(sent) {
    const { proposalId } = await answerTo(sent);
    const find = () =>
      events()
        .slice(events().findIndex(({ data }) => data.receipt === sent.receipt))
        .find(({ data }) => data.proposalId === proposalId && data.final !== false);
    await expect.poll(find).toBeDefined();
    return find();
  }
  async function causeOfDeadLetter(act) {
    const count = deadLetters.values.length;
    const sent = act();
    await expect.poll(() => deadLetters.values.length).toBe(count + 1);
    return { sent, cause: JSON.parse(deadLetters.values[count]).cause };
  }
  const refund = ({ id }, cents, more?) => ({
    action: 'refund_order',
    args: { order_id: id, amount_cents: cents },
    key: id,
    ...more,
  });
  const lookUp = () => ({
    action: 'get_order',
    args: { order_id: business.order({ note: 'private-note' }).id },
  });
  const pending = ({ proposalId }) => business.reviewer.until({ id: proposalId }, 'pending');

  test('a write is acknowledged, has one effect, and is then replayed or refused under its key', async () => {
    const paid = business.order();
    const sent = send(refund(paid, 100));
    const answer = await answerTo(sent);
    expect(answer).toMatchObject({ status: 'proposed', final: false, replayed: false, code: null });
    await business.reviewer.approve(await pending(answer));
    expect(await endOf(sent)).toMatchObject({ type: 'ExecutionSucceeded' });

    const { proposalId } = answer;
    expect(await answerTo(send(refund(paid, 100)))).toMatchObject({
      proposalId,
      status: 'executed',
      final: true,
      replayed: true,
    });
    expect(await answerTo(send(refund(paid, 200)))).toMatchObject({
      proposalId: null,
      final: true,
      code: 'key_conflict',
    });
    expect(await answerTo(send(refund(paid, 100), { id: sent.id }))).toMatchObject({
      proposalId,
      status: 'executed',
    });
    expect(paid.effects()).toHaveLength(1);
  });

  test('a result is fetched over HTTP, and neither it nor an argument is on the outcomes topic', async () => {
    const read = lookUp();
    const { data } = await endOf(send(read));
    expect(await business.bot.read({ id: data.proposalId })).toMatchObject({
      result: { note: 'private-note' },
    });
    expect(Buffer.concat(outcomes.values).toString()).not.toMatch(
      new RegExp(`private-note|${read.args.order_id}`),
    );
  });

  test('a denial is one proposal however often it is resent, and a replay of its bytes is ignored', async () => {
    const wrong = { action: 'drop_tables' };
    const sent = send(wrong);
    const answer = await answerTo(sent);
    expect(answer).toMatchObject({ status: 'denied', final: true, code: 'unknown_tool' });
    send(wrong, { id: sent.id, expiresAtMs: sent.expiresAtMs });
    await answerTo(send(wrong, { id: sent.id }));
    expect(answersTo(sent).map(({ proposalId }) => proposalId)).toEqual([
      answer.proposalId,
      answer.proposalId,
    ]);
  });

  test('a derived key needs none in the request, and tells another agent only that it is taken', async () => {
    const once = refund(business.order(), 100, { action: 'refund_once', key: undefined });
    const { proposalId } = await answerTo(send(once));
    expect(await answerTo(send(once))).toMatchObject({ proposalId, replayed: true, final: false });
    const other = await newAgent('second-bot');
    expect(await answerTo(other.send(once))).toMatchObject({ proposalId: null, code: 'duplicate' });
  });

  test('the replay of a superseded proposal is answered with its successor', async () => {
    const paid = business.order();
    const sent = send(refund(paid, 100));
    const { proposalId: revises } = await answerTo(sent);
    const { proposalId } = await answerTo(send(refund(paid, 50, { revises })));
    expect(await endOf(sent)).toMatchObject({
      type: 'ProposalSuperseded',
      data: { supersededBy: proposalId },
    });
    expect(await answerTo(send(refund(paid, 100)))).toMatchObject({ proposalId, replayed: true });
  });

  test('a request cannot set its own context, or do without a handoff that its agent needs, and a person gets no key', async () => {
    const context = { customer: 'someone' };
    for (const sent of [send(lookUp(), { context }), send({ ...lookUp(), context }), send(undefined)])
      expect(await answerTo(sent)).toMatchObject({ proposalId: null, code: 'invalid_request' });
    const desk = await newAgent('desk-bot');
    expect(await answerTo(desk.send(lookUp()))).toMatchObject({ proposalId: null, code: 'handoff_required' });
    expect(await business.system.local('key', 'create', 'reviewer')).toMatchObject({
      exitCode: 1,
      stdout: '',
    });
  });

  test.each([
    ['its key is not registered', { keyId: 'key_000000000000' }],
    ['its signature does not match', { tamper: (text) => text.replace('order-', 'order-1') }],
    ['it is for another log', { logId: 'another' }],
    ['it has expired', { expiresAtMs: 1 }],
    ['more than an hour ahead', { expiresAtMs: Date.now() + 86_400_000 }],
    ['not plain JSON with', { id: undefined }],
  ])('a request is a dead letter, and is not answered, when: %s', async (why, fields) => {
    const { sent, cause } = await causeOfDeadLetter(() => send(lookUp(), fields));
    expect(cause).toContain(why);
    expect(answersTo(sent)).toEqual([]);
  });

  test("an id cannot be used for a second proposal, which would get the first one's answer", async () => {
    const first = send(lookUp());
    await answerTo(first);
    expect((await causeOfDeadLetter(() => send(lookUp(), { id: first.id }))).cause).toContain(
      'another proposal',
    );
  });

  test('a key stops working once `token revoke` names it', async () => {
    const { keyFile, send } = await newAgent('drafting-bot');
    await answerTo(send(lookUp()));
    expect(await business.system.local('token', 'revoke', keyFile.keyId)).toMatchObject({ exitCode: 0 });
    expect((await causeOfDeadLetter(() => send(lookUp()))).cause).toContain('revoked');
  });
}
