import { setTimeout as sleep } from 'node:timers/promises';

const REQUEST_TIMEOUT_MS = 2500;
const RETRY_PAUSE_MS = 100;

/**
 * Sends as a client behind a plain balancer would: to each host in turn, healthy or not, and the same request again
 * until one answers it. It rejects only once `signal` has aborted.
 */
export function createSender({ hosts, database, tokens, signal }) {
  let turn = 0;

  async function sendTo(host, [name, method, path, body], timeoutMs = REQUEST_TIMEOUT_MS) {
    const type = body && { 'content-type': 'application/json' };
    const wasSplit = database.isSplit;
    const reply = await fetch(`${host.origin}${path}`, {
      method,
      headers: { authorization: `Bearer ${tokens[name]}`, ...type },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    })
      .then(async (response) => ({ ...(await response.json()), http: response.status }))
      .catch(() => undefined);
    // A host that reads a deposed primary has not heard of what is newer. At any other time, a 404 is a loss.
    if (reply?.http === 404 && (wasSplit || database.isSplit)) host.staleAnswers++;
    else if (reply && reply.http !== 503 && reply.http !== 429) return reply;
    else host.failures++;
    return undefined;
  }

  async function send(...request) {
    for (let first = turn++, tries = 0; ; tries++) {
      signal.throwIfAborted();
      // Once every host has failed it, haste would only add to their load.
      const lap = 1 + Math.floor(tries / hosts.length);
      const reply = await sendTo(hosts[(first + tries) % hosts.length], request, lap * REQUEST_TIMEOUT_MS);
      if (reply) return reply;
      await sleep(lap * RETRY_PAUSE_MS);
    }
  }
  return { send, sendTo };
}
