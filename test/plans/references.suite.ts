import { eraseMatching } from '@countersign/erasure';
import { REAL_WORLD } from '@countersign/process';
import { expect, test } from 'vitest';
import { noteStep, plansOf, refundStep } from '../support/plans.ts';
import { planningIn } from './planning.ts';

export function referencesSuite(business) {
  const { bot, reviewer, orders, run } = planningIn(business);

  const id = { $step: 0, path: 'id' };

  /** A step whose result is this, with a field that the action keeps from the agent. */
  function opening(result) {
    const queue = business.target.add('queues', {});
    queue.onWrite(() => ({ status: 201, body: { secret: 'hidden', ...result } }));
    return { action: 'open_ticket', args: { queue: queue.id } };
  }
  const comment = (ticket, words = 'Hello') => ({ action: 'comment', args: { ticket, text: words } });

  test.for([7001, 'T#7'])('a ticket is created as %s, and then commented on', async (made) => {
    const plan = await bot().propose([opening({ id: made }), comment(id)]);
    const [, shown] = (await reviewer().read(plan)).steps;
    expect(shown).toMatchObject({
      args: { ticket: id },
      targets: ['ticket/__step0.id__'],
      summary: 'Comment on __step0.id__',
      request: { url: expect.stringMatching(/\/tickets\/__step0\.id__$/), body: { comment: 'Hello' } },
      unseen: { observations: ['ticket'], checks: ['no_ticket'] },
    });
    const ticket = business.target.add('tickets', {}, String(made));
    expect(await reviewer().approve(plan)).toMatchObject({ status: 'executed' });
    expect(ticket.record.comment).toBe('Hello');
  });

  test('erasing the ticket erases the plan too, which could not name it', async () => {
    const ticket = business.target.add('tickets', {});
    const plan = await run([opening({ id: ticket.id }), comment(id, 'Private words')]);
    await business.system.inLog(async (log) => {
      const eraser = { ...log, ...log.signer('admin'), world: REAL_WORLD };
      for await (const { outcome } of eraseMatching(eraser, { target: `ticket/${ticket.id}` }))
        expect(outcome).toBe('erased');
    });
    const erased = await reviewer().read(plan);
    expect(erased).toMatchObject({
      erased: 'all',
      outcome: 'done',
      steps: [{ action: 'open_ticket' }, { args: null }],
    });
    expect(JSON.stringify(erased)).not.toContain('Private words');
  });

  test('it is held to the scope of the task', async () => {
    const task = plansOf(await business.bot.handOff({ targets: ['ticket/new', 'ticket/mine-*'] }));
    const theirs = business.target.add('tickets', {}, 'theirs-1');
    const plan = await task.propose([opening({ id: theirs.id }), comment(id)]);
    expect(await reviewer().approve(plan)).toMatchObject({ status: 'partial', code: 'out_of_scope' });
    expect(business.target.requests.filter(({ path }) => path.includes(theirs.id))).toEqual([]);
    expect(await task.propose([opening({}), noteStep({ id }, 'x')])).toMatchObject({
      status: 'denied',
      code: 'out_of_scope',
    });
  });

  test('it cannot reach what the agent may not see', async () => {
    const [order] = orders(1);
    const ended = await run([opening({ id: 1 }), noteStep(order, { $step: 0, path: 'secret' })]);
    expect(ended).toMatchObject({ status: 'partial', code: 'result_missing' });
    expect(JSON.stringify(ended)).not.toContain('hidden');
  });

  test('a rule that turns on it is taken to ask, and one that denies does so at its turn', async () => {
    const [order] = orders(1);
    const plan = await bot().propose([opening({ id: 300 }), refundStep(order, id)]);
    expect(await reviewer().vote(plan)).toMatchObject({ status: 'pending' });
    expect(await plansOf(business.lead).approve(plan)).toMatchObject({ status: 'executed' });
    expect(order.record.refunded_cents).toBe(300);
    expect(await run([opening({ id: 'rude' }), noteStep(order, id)])).toMatchObject({
      status: 'partial',
      code: 'policy_denied',
    });
  });
}
