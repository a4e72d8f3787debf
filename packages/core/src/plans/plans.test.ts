import { describe, expect, test } from 'vitest';
import type { Proposal } from '../operation/proposal.ts';
import { digestOf, REDACTED, type PartialReview, type PlannedStep } from '../operation/review.ts';
import { decidePlan, NO_PROGRESS } from './commands.ts';
import { reasonNotCovered, stateHashOf } from './cover.ts';
import { nextPlanMove } from './next-move.ts';
import type { PlanRun } from './plan.ts';
import { referencesIn, resolveReferences } from './references.ts';
import { standingOfPlan } from './shown.ts';

const PLAN_ID = `${'a'.repeat(24)}-1`;
const call = { agent: { name: 'bot', owner: null, onBehalfOf: null }, context: {} };
const origin = { originHash: 'origin', tokenIds: ['token'], undoes: null };

const reviewWith = (more: object = {}) =>
  ({
    ...call,
    args: { id: '7' },
    action: { name: 'pay' },
    targets: ['order/7'],
    observed: { order: { paid: 0 } },
    version: 3,
    request: { url: '/orders/7?amount=30&v=3', body: { version: 3, cents: 50 } },
    ...more,
  }) as unknown as PartialReview;

function planOf(steps: PlannedStep[], more: object = {}, onFailure = 'stop'): Proposal {
  const review = { ...call, plan: { onFailure, steps } } as unknown as PartialReview;
  const facts = { ...origin, digest: digestOf('nonce', review), plan: { actions: steps.map(() => 'pay') } };
  const plan = {
    id: PLAN_ID,
    status: 'running',
    facts,
    details: { nonce: 'nonce', review },
    expiresAtMs: 500_000,
  };
  return { ...plan, ...more } as unknown as Proposal;
}

function stepOf(plan: Proposal, index: number, review: object = {}, more: object = {}): Proposal {
  const step = { planId: plan.id, index };
  return {
    id: `step-${index}`,
    status: 'executed',
    facts: { ...origin, action: 'pay', step },
    details: { review: reviewWith({ step: { ...step, digest: plan.facts.digest }, ...review }) },
    execution: { leaseUntilMs: 1000 },
    updatedAtMs: 500,
    ...more,
  } as unknown as Proposal;
}

const planned = { action: 'pay', review: reviewWith() };
const runOf = (plan: Proposal, ...steps: (Proposal | undefined)[]): PlanRun => ({ plan, steps, undos: [] });

describe('a plan covers', () => {
  const plan = planOf([planned, planned]);
  const left = { order: { paid: 50 } };
  const first = stepOf(plan, 0, {}, { explanation: { leftForSteps: { 1: stateHashOf(planned, left) } } });
  const codeFor = (review: object, more: object = {}, run = runOf(plan, first)) => {
    const step = stepOf(plan, 1, { observed: left, ...review }, more);
    return reasonNotCovered({ ...run, steps: [...run.steps, step] }, step)?.code;
  };

  test('the state that an earlier step left, and no longer the state that was shown', () => {
    expect(codeFor({})).toBeUndefined();
    expect(codeFor({ observed: planned.review.observed })).toBe('stale');
    expect(codeFor({}, {}, runOf(plan, stepOf(plan, 0)))).toBe('stale');
  });

  test('a request that quotes a newer version, and differs in nothing else', () => {
    const withVersion = (url: string, cents: number) =>
      codeFor({ version: 4, request: { url, body: { version: 4, cents } } });
    expect(withVersion('/orders/7?amount=30&v=4', 50)).toBeUndefined();
    expect(withVersion('/orders/7?amount=40&v=4', 50)).toBe('stale');
    expect(withVersion('/orders/7?amount=30&v=4', 4)).toBe('stale');
  });

  test.for([{ args: { id: '8' } }, { targets: ['order/7', 'order/8'] }, { boundSettings: { shop: 'x' } }])(
    'no step that differs in %j',
    (difference) => expect(codeFor(difference)).toBe('stale'),
  );

  test('no step out of turn, of another token, of another digest, or after a halt', () => {
    expect(codeFor({}, {}, runOf(plan, { ...first, status: 'unknown' }))).toBe('not_in_plan');
    expect(codeFor({}, { facts: { ...stepOf(plan, 1).facts, tokenIds: ['other'] } })).toBe('not_in_plan');
    expect(codeFor({ step: { planId: plan.id, index: 1, digest: 'v1:other' } })).toBe('not_in_plan');
    expect(reasonNotCovered(runOf(plan, first), { ...first, id: 'a second try' })?.code).toBe('not_in_plan');
    const withdrawn = { ...plan, progress: { ...NO_PROGRESS, withdrawnBy: 'bot' } };
    expect(codeFor({}, {}, runOf(withdrawn, first))).toBe('plan_halted');
  });

  test("an earlier result in its stand-in's place, and no other value", () => {
    const shown = {
      args: { id: '__step0.id__' },
      targets: ['order/__step0.id__'],
      request: { url: '/orders/__step0.id__' },
    };
    const referring = planOf([
      planned,
      { action: 'pay', review: reviewWith(shown), references: [{ arg: 'id', step: 0, path: 'id' }] },
    ]);
    const opened = stepOf(referring, 0, {}, { explanation: { result: { id: '#9' } } });
    const codeOf = (id: string, url: string) => {
      const step = stepOf(referring, 1, { args: { id }, targets: [`order/${id}`], request: { url } });
      return reasonNotCovered(runOf(referring, opened, step), step)?.code;
    };
    expect(codeOf('#9', '/orders/%239')).toBeUndefined();
    expect(codeOf('#9', '/orders/%238')).toBe('stale');
    expect(codeOf('#8', '/orders/%238')).toBe('stale');
  });
});

describe('a reference', () => {
  test.for([
    { $step: 1, path: 'id' },
    { $step: 0.5, path: 'id' },
    { $step: 0 },
    { $step: 0, path: 'a b' },
    { $step: 0, path: 'id', default: 1 },
    [{ $step: 0, path: 'id' }],
    'looks like __step0.id__',
  ])('is refused as %j', (value) => expect(referencesIn({ id: value } as never, 1).ok).toBe(false));

  test('gives only a short text, a number or a boolean that was recorded', () => {
    const result = { items: [{ id: 5 }], nothing: null, token: `a ${REDACTED}`, long: 'x'.repeat(3000) };
    const resolve = (path: string) =>
      resolveReferences({ ...planned, references: [{ arg: 'id', step: 0, path }] }, [result]);
    expect(resolve('items.0.id')).toEqual({ ok: true, value: new Map([['id', 5]]) });
    for (const path of ['items', 'items.length', 'nothing', 'token', 'long', 'constructor.name'])
      expect(resolve(path).ok).toBe(false);
  });
});

describe('the next move', () => {
  const plan = planOf([planned, planned]);
  const done = stepOf(plan, 0);
  const second = (status: string, code?: string) => stepOf(plan, 1, {}, { status, code });
  const withdrawn = { ...plan, progress: { ...NO_PROGRESS, withdrawnBy: 'bot' } };

  test('takes the steps in order, and makes again one whose proposer died', () => {
    expect(nextPlanMove(runOf(plan), 0)).toEqual({ type: 'begin', index: 0 });
    expect(nextPlanMove(runOf(plan, done, undefined), 0)).toEqual({ type: 'make', index: 1 });
    expect(nextPlanMove(runOf(plan, done, second('executed')), 0)).toEqual({
      type: 'end',
      ending: { status: 'executed' },
    });
  });

  test('halts before it ends without a step, and after a doubt that lasted', () => {
    expect(nextPlanMove(runOf(plan, done, undefined), 500_000)).toMatchObject({
      type: 'halt',
      halt: { code: 'expired' },
    });
    expect(nextPlanMove(runOf(plan, { ...done, updatedAtMs: 62_000 }), 62_000)).toMatchObject({
      halt: { code: 'plan_interrupted' },
    });
    const turns = [0, 1].map((timeMs) => ({ operationId: 'x', timeMs }));
    const halt = { index: 0, code: 'expired', message: '' };
    expect(decidePlan({ ...plan, progress: { ...NO_PROGRESS, turns } }, { type: 'HaltPlan', halt }).ok).toBe(
      false,
    );
  });

  test('of a withdrawn plan withdraws a step that waits, and waits for one that was sent', () => {
    expect(nextPlanMove(runOf(withdrawn, done, second('approved')), 0).type).toBe('withdraw');
    expect(nextPlanMove(runOf(withdrawn, done, second('unknown')), 0).type).toBe('wait');
    expect(nextPlanMove(runOf(withdrawn, done, second('cancelled')), 0)).toMatchObject({
      ending: { status: 'partial', code: 'cancelled' },
    });
  });

  test('undoes after a failure, but not after a person has stepped in', () => {
    const undoing = planOf([planned, planned], {}, 'undo');
    expect(nextPlanMove(runOf(undoing, done, second('failed', 'refused')), 0)).toMatchObject({
      type: 'undo',
      index: 0,
    });
    expect(nextPlanMove(runOf(undoing, done, second('stopped', 'stopped')), 0).type).toBe('end');
  });

  test("a plan's outcome follows a step that took effect after the plan had ended", () => {
    expect(standingOfPlan(runOf({ ...plan, status: 'failed' }, done))).toEqual({
      status: 'partial',
      final: true,
      outcome: 'partial',
    });
  });
});
