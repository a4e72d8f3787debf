import { setTimeout as sleep } from 'node:timers/promises';

export const POLL_MS = 150;

export interface Proposal {
  readonly id: string;
  readonly digest: string;
  readonly status: string;
  readonly args: Record<string, unknown>;
}

/** The person who reviews, over the HTTP API. The suites' own client needs Vitest, which is not in the sandbox. */
export function developerAt(url: string, token: string) {
  async function send(path: string, body?: object) {
    const response = await fetch(`${url}/v1/proposals${path}`, {
      headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response.json();
  }
  const list = async (query: string) => (await send(`?${query}`)).items.toReversed();
  const read = ({ id }) => send(`/${id}`);

  return {
    read,
    /** Oldest first, and as the log has them, since the list may lag. */
    all: async () => Promise.all((await list('reads=true&limit=500')).map(read)),
    /** Waits for a pending proposal, and gives none if the call ends first. */
    async nextPending(call = new Promise<unknown>(() => {})): Promise<Proposal | undefined> {
      const ended = call.then(() => true);
      while (!(await Promise.race([ended, sleep(POLL_MS)]))) {
        const listed = await Promise.all((await list('status=pending')).map(read));
        const waiting = listed.find(({ status }) => status === 'pending');
        if (waiting) return waiting;
      }
      return undefined;
    },
    approve: ({ id, digest }) => send(`/${id}/approve`, { digest }),
    reject: ({ id }, reason: string) => send(`/${id}/reject`, { reason }),
  };
}
