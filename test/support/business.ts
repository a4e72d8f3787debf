import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { parse, stringify } from 'yaml';
import { deploy } from './deployment.ts';
import { startTarget } from './target.ts';

/** As JSON, so that each copy is cheap and shares nothing between its aliases. */
const BUSINESS = JSON.stringify(
  parse(readFileSync(join(import.meta.dirname, 'business.yaml'), 'utf8'), { merge: true }),
);

/** The configuration that most end-to-end tests share, after `edit` has changed it in place. */
export function businessConfig(edit?) {
  const document = JSON.parse(BUSINESS);
  edit?.(document);
  return stringify(document);
}

/**
 * Deploys that configuration in front of a target, once for a file or suite. With `perCase` each case gets its own
 * deployment, for cases that count all of a log or damage it.
 */
export function useBusiness({ edit, perCase = false, ...options } = {}) {
  const business = {
    order: (fields?, id?) =>
      business.target.add(
        'orders',
        { state: 'paid', total_cents: 9000, refunded_cents: 0, note: '', ...fields },
        id,
      ),
    refund: (agent, order, cents, more?) =>
      agent.propose('refund_order', { order_id: order.id, amount_cents: cents }, more),
    /** A write that the target can neither deduplicate nor be asked about. */
    setNote: (agent, order, note, more?) => agent.propose('set_note', { order_id: order.id, note }, more),
    /** Makes the file's configuration, with `change` made to it, the active one. */
    reconfigure: (change?) => business.system.reconfigure(business.configWith(change)),
    configWith: (change?) =>
      businessConfig((document) => {
        edit?.(document);
        change?.(document);
      }),
    /** For `beforeEach`. Undoes what an earlier case did to the whole deployment, however that case ended. */
    async reset() {
      await business.system.reset();
      for (const stop of await business.oncall.stops()) await business.oncall.resume(stop);
    },
  };
  const [before, after] = perCase ? [beforeEach, afterEach] : [beforeAll, afterAll];
  before(async () => {
    business.target = await startTarget();
    business.system = await deploy({ config: business.configWith(), env: business.target.env, ...options });
    const [bot, reviewer, lead, oncall] = await business.system.as(
      'support-bot',
      'reviewer',
      'lead',
      'oncall',
    );
    Object.assign(business, { bot, reviewer, lead, oncall });
  });
  after(async () => {
    business.target?.close();
    await business.system?.close();
  });
  return business;
}
