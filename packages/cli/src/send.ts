import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';

const CONNECT_TIMEOUT_MS = 10_000;
const SILENCE_TIMEOUT_MS = 300_000;
const REDIRECTS = [301, 302, 303, 307, 308];

interface Outgoing {
  readonly method: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body?: string;
}

/**
 * Sends one request, and follows no redirect. The first call of `fetch` in a process would cost more than all the rest
 * of a command.
 */
export async function send(address: string, { method, headers, body }: Outgoing): Promise<IncomingMessage> {
  const url = new URL(address);
  if (url.username || url.password) throw new Error('the URL must not hold credentials');
  // Node would give the body of a DELETE no length.
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
  const options = { method, headers: { ...headers, ...length }, timeout: CONNECT_TIMEOUT_MS };
  const { request } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  return new Promise((resolve, reject) => {
    const outgoing = request(url, options, (response) => {
      if (REDIRECTS.includes(response.statusCode ?? 0)) {
        response.destroy();
        reject(new Error('unexpected redirect'));
      } else resolve(response);
    });
    // This takes over once the socket has connected.
    outgoing.setTimeout(SILENCE_TIMEOUT_MS, () => outgoing.destroy(new Error('timed out')));
    outgoing.on('error', reject).end(body);
  });
}
