import { randomUUID } from 'node:crypto';
import { beforeEach, expect } from 'vitest';
import { useBusiness } from './business.ts';
import { withPerformedActions } from './performing.ts';

export const ruleIn = (document, name) => document.policy.find((rule) => rule.name === name);

/** Votes for a proposal with a standing approval, for an hour unless `terms` say otherwise. */
export const give = (person, { id, digest }, terms = {}, waitSeconds = 60) =>
  person.post(`/v1/proposals/${id}/approve?wait=${waitSeconds}`, {
    digest,
    standing: { for: '1h', ...terms },
  });

/** The business, with rules that offer standing approvals. */
export function useStanding() {
  const business = useBusiness({
    inProcess: true,
    edit(document) {
      withPerformedActions(document);
      document.agents['support-bot'].handoff = 'required';
      document.people.cfo = { roles: ['finance'] };
      ruleIn(document, 'refunds').standing = { max: '8h' };
      ruleIn(document, 'deployments').standing = {
        max: '1h',
        uses: 2,
        same: 'args.command',
        covers: 'this command',
      };
      const standing = { max: '1h' };
      document.policy.push(
        { name: 'unlucky', when: "action.name == 'refund_order' && args.amount_cents == 13", then: 'deny' },
        {
          name: 'notes',
          when: "action.name == 'set_note'",
          then: 'ask',
          role: 'finance',
          quorum: 2,
          standing,
        },
        { name: 'tickets', when: "action.name == 'get_ticket'", then: 'ask', standing },
        { name: 'customers', when: 'has(context.customer)', then: 'ask', by: 'requester', standing },
      );
      ruleIn(document, 'refunds').when += ' && !has(context.customer)';
      const limit = {
        actions: ['refund_order'],
        per: '{{ target }}',
        sum: '{{ args.amount_cents }}',
        window: '1h',
      };
      document.limits = [
        { name: 'cap', ...limit, max: 4900 },
        { name: 'budget', ...limit, max: 4500, then: 'ask', role: 'release' },
      ];
    },
  });
  beforeEach(business.reset);

  const newTask = (more?) => business.bot.handOff({ context: { task: randomUUID() }, ...more });
  const active = async (person = business.reviewer) => (await person.get('/v1/standing')).items;
  const find = async (id) => (await active()).find((item) => item.id === id);
  const end = (person, id) => person.send('DELETE', `/v1/standing/${id}`);

  /** A task of its own, whose first refund was approved with a standing approval. */
  async function given(terms = {}, giver = business.reviewer) {
    const [agent, order] = [await newTask(), business.order()];
    const first = await business.refund(agent, order, 100);
    expect(await give(giver, first, terms)).toMatchObject({
      status: 'executed',
      authorisedBy: { kind: 'votes' },
    });
    const again = (cents = 100, other = order) => business.refund(agent, other, cents);
    return { agent, order, first, id: `standing_${first.id}`, again };
  }

  return { business, newTask, active, find, end, given };
}
