import { describe, expect, test } from 'vitest';
import { CHROMIUM, NEEDS_CHROMIUM, press, reviewOf, useBrowser } from '../inbox/browser.ts';
import { edit } from '../inbox/steps.ts';
import { useBusiness } from '../support/business.ts';

describe.skipIf(!CHROMIUM)(`the inbox across instances ${NEEDS_CHROMIUM}`, () => {
  const shop = useBusiness({
    inProcess: true,
    instances: 2,
    edit({ policy }) {
      policy.push({ name: 'own-notes', when: "action.name == 'set_note'", then: 'ask', by: 'requester' });
    },
  });
  const { open } = useBrowser(() => shop.system);

  test('one session edits through the proposer and, as the requester, approves through another instance', async () => {
    const [[agent], order] = [await shop.system.as('second-bot'), shop.order()];
    const proposal = await shop.setNote(agent, order, 'a draft');
    const page = await open('lead', reviewOf(proposal));
    await edit(page, 'note', 'final');
    await page.goto(shop.system.topology.urls()[1] + new URL(page.url()).pathname);
    await press(page, 'Approve');
    expect(await agent.outcome(proposal)).toMatchObject({ outcome: 'done' });
    expect(order.effects().map(({ body }) => body.note)).toEqual(['final']);
  });
});
