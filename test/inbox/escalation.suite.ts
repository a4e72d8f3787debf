import { expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { seriousFaults } from './accessibility.ts';
import { press, reviewOf, sees, useBrowser } from './browser.ts';

export function escalationSuite() {
  const business = useBusiness({
    inProcess: true,
    edit({ people, policy }) {
      people.manager = { roles: ['manager'] };
      policy[1].escalate = { after: '1ms', role: 'manager' };
      policy[2].escalate = { after: '10m', role: 'release' };
    },
  });
  const { open } = useBrowser(() => business.system);

  test('the review and its timeline show an escalation that has come, and one that is to come', async () => {
    const proposal = await business.refund(business.bot, business.order(), 4500);
    const page = await open('manager', reviewOf(proposal));
    await sees(page, 'asks one person with the role finance or manager');
    await sees(page, 'Escalated to the role manager under refunds');
    await sees(page, 'the role release is asked too.');
    expect(await seriousFaults(page)).toEqual([]);
    await press(page, 'Approve');
    await sees(page, 'Needs 2 votes from the role finance.');
  });
}
