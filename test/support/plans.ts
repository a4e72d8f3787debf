import { randomUUID } from 'node:crypto';

/** The routes of plans, for a client of `apiClient`. */
export const plansOf = (client) => ({
  /** Resolves once the plan waits for a person or has ended. The key is new unless one is given. */
  propose: (steps, more = {}) => client.post('/v1/plans?wait=60', { steps, key: randomUUID(), ...more }),
  read: ({ id }) => client.get(`/v1/plans/${id}`),
  /** Resolves once the plan is final or a step is unknown. */
  outcome: ({ id }) => client.get(`/v1/plans/${id}?wait=60`),
  vote: ({ id, digest }) => client.post(`/v1/plans/${id}/approve`, { digest }),
  approve: ({ id, digest }) => client.post(`/v1/plans/${id}/approve?wait=60`, { digest }),
  reject: ({ id }, reason) => client.post(`/v1/plans/${id}/reject`, { reason }),
  cancel: ({ id }) => client.post(`/v1/plans/${id}/cancel`),
});

export const noteStep = ({ id }, note) => ({ action: 'set_note', args: { order_id: id, note } });

export const refundStep = ({ id }, cents) => ({
  action: 'refund_order',
  args: { order_id: id, amount_cents: cents },
});

export const statusesOf = ({ steps }) => steps.map(({ status }) => status);
