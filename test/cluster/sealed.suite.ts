import { afterAll, beforeAll, expect, test } from 'vitest';
import { followTopic, sealingAgent } from './outside-agent.ts';

export function sealedSuite(business) {
  let send, answers;

  async function newAgent(name) {
    const keyFile = JSON.parse((await business.system.local('key', 'create', name)).stdout);
    return { keyFile, send: sealingAgent(business.system, keyFile) };
  }
  beforeAll(async () => {
    ({ send } = await newAgent('support-bot'));
    answers = followTopic(business.system.topology, 'answers');
  });
  afterAll(() => answers?.stop());

  async function answersTo({ openAmong }, count) {
    await expect.poll(() => openAmong(answers).length).toBeGreaterThanOrEqual(count);
    return openAmong(answers);
  }
  const answerTo = async (sent) => (await answersTo(sent, 1))[0];
  const propose = (body, fields?) => send('POST', '/v1/proposals', body, fields);
  const refund = ({ id }, cents) => ({
    action: 'refund_order',
    args: { order_id: id, amount_cents: cents },
    key: id,
  });
  const lookUp = (order) => ({ action: 'get_order', args: { order_id: business.order(order).id } });
  const refusal = (status, code) => ({ status, body: { code, detail: expect.any(String) } });

  test('a wait is taken at once, and answered after the approval with what HTTP shows', async () => {
    const paid = business.order();
    const { status, body: made } = await answerTo(propose(refund(paid, 100)));
    expect(status).toBe(201);
    const waiting = send('GET', `/v1/proposals/${made.id}`, undefined, { wait: 60 });
    expect(await answerTo(waiting)).toEqual({ status: 202 });
    await business.reviewer.approve(await business.reviewer.until(made, 'pending'));
    const [, { body }] = await answersTo(waiting, 2);
    expect(body).toMatchObject({ status: 'executed', result: { amount_cents: 100 } });
    expect({ ...body, http: 200 }).toEqual(await business.bot.read(made));
    expect(await answerTo(propose(refund(paid, 200)))).toMatchObject(refusal(422, 'key_conflict'));
    expect(paid.effects()).toHaveLength(1);
  });

  test('a start gets the same answer however often it is resent, and another start is refused', async () => {
    const { body: made } = await answerTo(
      propose({ action: 'run_job', args: { job: 'sealed' }, key: 'job' }),
    );
    await business.bot.until(made, 'approved');
    const call = (step, body, fields?) => send('POST', `/v1/proposals/${made.id}/${step}`, body, fields);
    const lastAnswerTo = async (sent) => (await answersTo(sent, 2))[1];
    const starting = call('start', { digest: made.digest });
    const granted = await lastAnswerTo(starting);
    expect(granted).toMatchObject({ status: 200, body: { args: made.args } });
    expect(await lastAnswerTo(call('start', { digest: made.digest }, { id: starting.id }))).toEqual(granted);
    expect(await lastAnswerTo(call('start', { digest: made.digest }))).toMatchObject(
      refusal(409, 'already_started'),
    );
    expect(await lastAnswerTo(call('finish', { outcome: 'done' }))).toMatchObject({
      body: { status: 'executed' },
    });
  });

  test('an id is one proposal however often it is resent, and cannot be used for another', async () => {
    const wrong = { action: 'drop_tables' };
    const sent = propose(wrong);
    const { body } = await answerTo(sent);
    expect(body).toMatchObject({ status: 'denied', code: 'unknown_tool', message: expect.any(String) });
    const { id } = sent;
    expect(await answerTo(propose(wrong, { id }))).toEqual({ status: 201, body });
    expect(await answerTo(propose(lookUp({}), { id }))).toMatchObject(refusal(409, 'id_conflict'));
  });

  test("another agent's key finds no proposal, a person's token is refused, and a revoked key is told", async () => {
    const { body } = await answerTo(propose(refund(business.order(), 100)));
    const other = await newAgent('second-bot');
    const cancel = (fields?) =>
      answerTo(other.send('POST', `/v1/proposals/${body.id}/cancel`, undefined, fields));
    expect(await cancel()).toMatchObject(refusal(404, 'not_found'));
    expect(await cancel({ token: business.reviewer.token })).toMatchObject(refusal(403, 'forbidden'));
    await business.system.local('token', 'revoke', other.keyFile.keyId);
    expect(await cancel({ token: business.bot.token })).toMatchObject(refusal(401, 'unauthenticated'));
  });

  test('the key of an agent that needs handoffs can neither propose nor mint, and carries a handoff', async () => {
    const [desk, starter] = await Promise.all([newAgent('desk-bot'), business.system.as('desk-bot')]);
    const ask = (path, body, fields?) => answerTo(desk.send('POST', path, body, fields));
    const task = { ttl: '5m', context: { customer: 'ann' } };
    expect(await ask('/v1/proposals', lookUp({}))).toMatchObject(refusal(403, 'handoff_required'));
    expect(await ask('/v1/handoffs', task)).toMatchObject(refusal(403, 'forbidden'));
    const { token } = (await ask('/v1/handoffs', task, { token: starter[0].token })).body;
    const { body } = await ask('/v1/proposals', lookUp({ customer: 'ann' }), { token });
    expect(await business.reviewer.until(body, 'executed')).toMatchObject({ context: task.context });
    expect(
      (await ask('/v1/proposals', refund(business.order({ customer: 'bob' }), 1), { token })).body.status,
    ).toBe('denied');
  });
}
