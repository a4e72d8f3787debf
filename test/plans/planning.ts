import { plansOf } from '../support/plans.ts';
import { latch } from '../support/target.ts';

export const refuse = () => ({ status: 422, body: { error: 'no' } });

export function planningIn(business) {
  const bot = () => plansOf(business.bot);
  const reviewer = () => plansOf(business.reviewer);
  const orders = (count) => Array.from({ length: count }, () => business.order());
  const run = async (steps, more?) => reviewer().approve(await bot().propose(steps, more));

  /** Approves a plan, and runs `meanwhile` while the target is answering the write to `order`. */
  async function interrupt(plan, order, meanwhile) {
    const [arrived, release] = [latch(), latch()];
    order.onWrite(async (proceed) => {
      arrived.open();
      await release.opened;
      return proceed();
    });
    await reviewer().vote(plan);
    await arrived.opened;
    await meanwhile();
    release.open();
    return plansOf(business.oncall).outcome(plan);
  }

  return { bot, reviewer, orders, run, interrupt };
}
