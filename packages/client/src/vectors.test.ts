import { expect, test } from 'vitest';
import vectors from '../vectors.json' with { type: 'json' };
import { Countersign } from './client.ts';
import { CountersignError } from './error.ts';
import { resultOfPlan } from './run-plans.ts';
import { repeatsOf, Run } from './run.ts';
import { resultOf, resultOfFailure, resultWithoutFunction } from './tool-result.ts';

test.each(vectors.repeats)('a call is named as in Python (%#)', ({ runId, again, repeats, ...call }) => {
  expect(repeatsOf(runId, call, again)).toEqual(repeats);
});

test.each(vectors.results)('a model reads: $result.note', ({ proposal, repeat, result }) => {
  expect(resultOf(proposal, repeat)).toStrictEqual(result);
});

test('a model reads the same of failures, and of its own tools, as in Python', () => {
  const { failures, withoutFunction, ownTools } = vectors;
  expect(failures.map((failure) => resultOfFailure(new CountersignError(failure)))).toEqual(failures);
  expect(resultWithoutFunction(withoutFunction.proposal)).toEqual(withoutFunction.result);
  const run = new Run(new Countersign({ token: 't' }), [{ name: 'pay', effect: 'irreversible' }], {});
  expect(run.tools.slice(1)).toMatchObject(ownTools);
});

test.each(vectors.plans)('of a plan, a model reads: $result.note', ({ plan, repeat, result }) => {
  expect(resultOfPlan(plan, repeat)).toStrictEqual(result);
});

test('the tool for plans is as in Python, and proposes each action under its own name', async () => {
  const { actions, tool, earlier, again } = vectors.planTool;
  const proposed = [];
  const fetch = async (url, { body }) => {
    if (body) proposed.push(JSON.parse(body));
    return Response.json(url.includes('/plans') ? earlier : { ...earlier, action: 'plan' });
  };
  const { tools } = new Run(new Countersign({ token: 't', fetch }), actions, { plans: true });
  expect(tools.at(-1)).toMatchObject(tool);
  await tools.at(-1).call({ steps: [{ action: 'orders_refund', args: {} }] });
  await tools.at(-2).call({ id: earlier.id });
  expect(proposed).toMatchObject([{ steps: [{ action: 'orders.refund' }] }, again]);
});

test.concurrent.for(vectors.retries)('$rule', async ({ key, replies, error }, { expect }) => {
  const bodies = [];
  const fetch = async (_, { body }) => {
    const { status, code, retryAfter } = replies[bodies.push(body) - 1];
    const headers = retryAfter ? { 'retry-after': retryAfter } : {};
    return new Response(code ? JSON.stringify({ code, detail: 'No.' }) : '<html>', { status, headers });
  };
  const client = new Countersign({ token: 't', attempts: 2, fetch });
  await expect(client.propose('pay', {}, { key })).rejects.toMatchObject(error);
  expect(bodies).toEqual(replies.map(() => bodies[0]));
});

test('a renamed tool proposes its action, also once more after an error', async () => {
  const { action, earlier } = vectors.renamed;
  const proposed = [];
  const fetch = async (_, { body }) => {
    if (body) proposed.push(JSON.parse(body));
    return Response.json(earlier);
  };
  const [tool, , again] = new Run(new Countersign({ token: 't', fetch }), [action], {}).tools;
  await tool.call({});
  await again.call({ id: earlier.id });
  expect(tool.name).toBe(action.tool);
  expect(proposed).toMatchObject([
    { action: action.name },
    { action: action.name, repeats: { again: earlier.id } },
  ]);
});
