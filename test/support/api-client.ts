import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';

const BACK_OFF_MS = { step: 20, longest: 400 };

/** What has not happened after a few tries mostly waits for a deadline, and asking often would only burn processor time. */
function backingOff(ask) {
  let tries = 0;
  return async () => {
    await sleep(Math.min(tries++ * BACK_OFF_MS.step, BACK_OFF_MS.longest));
    return ask();
  };
}

/** Calls the HTTP API as the holder of one token. Replies are the body, with the status under `http`. */
export function apiClient(originOf, token) {
  async function send(method, path, body?, headers = {}) {
    const response = await fetch(`${originOf()}${path}`, {
      method,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
    });
    return { ...(await response.json()), http: response.status };
  }
  const client = {
    token,
    send,
    get: (path) => send('GET', path),
    post: (path, body?, headers?) => send('POST', path, body, headers),
    /** Resolves once the proposal waits for a person or has ended. The key is new unless one is given. */
    propose: (action, args, more = {}) =>
      client.post('/v1/proposals?wait=60', { action, args, key: randomUUID(), ...more }),
    read: ({ id }) => client.get(`/v1/proposals/${id}`),
    /** Resolves once the proposal is final or unknown. */
    outcome: ({ id }) => client.get(`/v1/proposals/${id}?wait=60`),
    async until(proposal, status) {
      let latest;
      const readStatus = async () => (latest = await client.read(proposal)).status;
      await expect.poll(backingOff(readStatus), { interval: 50 }).toBe(status);
      return latest;
    },
    /** Resolves with the first list that does not call itself incomplete. */
    async wholeList(query = '') {
      let page;
      await expect
        .poll(async () => (page = await client.get(`/v1/proposals?${query}`)))
        .not.toHaveProperty('incomplete');
      return page;
    },
    vote: ({ id, digest }) => client.post(`/v1/proposals/${id}/approve`, { digest }),
    /** Casts the last vote that is needed, and waits for the outcome. */
    approve: ({ id, digest }) => client.post(`/v1/proposals/${id}/approve?wait=60`, { digest }),
    reject: ({ id }, reason) => client.post(`/v1/proposals/${id}/reject`, { reason }),
    resolve: ({ id }, outcome) =>
      client.post(`/v1/proposals/${id}/resolve`, { outcome, reason: 'I asked the bank.' }),
    events: async ({ id }) => (await client.get(`/v1/proposals/${id}/events`)).items,
    async handOff(narrowing) {
      const minted = await client.post('/v1/handoffs', { ttl: '1h', ...narrowing });
      expect(minted).toMatchObject({ http: 201 });
      return { ...apiClient(originOf, minted.token), minted };
    },
    stop: (scope = {}) => client.post('/v1/stops', { scope, reason: 'Something looks wrong.' }),
    stops: async () => (await client.get('/v1/stops')).items,
    resume: ({ id }) => send('DELETE', `/v1/stops/${id}`),
  };
  return client;
}
