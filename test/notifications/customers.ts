import { useNotifiedBusiness, verified, webhook } from './receiver.ts';

/**
 * The shared business, in which a customer confirms whatever `desk-bot` writes. A refund needs finance too. The
 * channel `links` gets their confirmation links.
 */
export function useCustomers(edit?) {
  const { business, receiver } = useNotifiedBusiness({
    inProcess: true,
    edit(document) {
      document.agents['desk-bot'].actions.push('set_note');
      const when = "agent.name != 'support-bot' && action.effect != 'read'";
      document.policy.push({ name: 'confirm', when, then: 'ask', by: 'requester' });
      document.notifications = { links: webhook('links', { requesters: true, confirmation_links: true }) };
      edit?.(document);
    },
  });
  return {
    business,
    receiver,
    async newTask(more?) {
      const [desk] = await business.system.as('desk-bot');
      const agent = await desk.handOff({ onBehalfOf: 'anna', requesterToken: true, ...more });
      return { agent, customer: business.system.withToken(agent.minted.requesterToken) };
    },
    askForLink: (client, { id }) => client.post(`/v1/proposals/${id}/confirmation-link`),
    sentLink: async (proposal) => verified(await receiver.next('links', proposal)).data.url,
  };
}
