import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { CREDENTIALS } from '../support/target.ts';

export const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`;
export const SECRET = newSecret();
/** Stands for the credential that a Slack address holds. */
export const PATH_TOKEN = 'T0KEN-in-the-path';

export const webhook = (name, more) => ({
  type: 'webhook',
  url: `\${HOOKS}/${name}`,
  secret: '${HOOK_SECRET}',
  ...more,
});
export const slack = (name, more) => ({ type: 'slack', url: `\${HOOKS}/${name}`, ...more });

export const verified = ({ body, headers }, secret = SECRET) => new Webhook(secret).verify(body, headers);

/** Takes webhooks and Slack messages on loopback. The last segment of the path names the channel. */
function createReceiver() {
  const requests = [];
  const answers = new Map();
  const server = createServer(async (incoming, response) => {
    const channel = incoming.url.split('/').at(-1);
    const request = { channel, headers: incoming.headers, body: await text(incoming), atMs: Date.now() };
    requests.push(request);
    const { status = 200, headers } = (await answers.get(channel)?.(request)) ?? {};
    response.writeHead(status, headers).end('text of the endpoint');
  });
  const receiver = {
    server,
    requests,
    answer: (channel, handle) => answers.set(channel, handle),
    about: (channel, { id }) =>
      requests.filter((request) => request.channel === channel && request.body.includes(id)),
    async next(channel, subject, count = 1) {
      await expect.poll(() => receiver.about(channel, subject).length).toBeGreaterThanOrEqual(count);
      return receiver.about(channel, subject)[count - 1];
    },
  };
  return receiver;
}

/** The shared business, with a receiver for its channels. */
export function useNotifiedBusiness({ env: moreEnv, ...options }) {
  const receiver = createReceiver();
  const env = { ...CREDENTIALS, HOOK_SECRET: SECRET, ...moreEnv };
  beforeAll(async () => {
    await once(receiver.server.listen(0, '127.0.0.1'), 'listening');
    env.HOOKS = `http://127.0.0.1:${receiver.server.address().port}/${PATH_TOKEN}`;
  });
  afterAll(() => {
    receiver.server.closeAllConnections();
    receiver.server.close();
  });
  // The deployment reads this when it starts, by which time the business has its target.
  Object.defineProperty(env, 'TARGET_URL', { enumerable: true, get: () => business.target.url });
  const business = useBusiness({ ...options, env });
  return { business, receiver, env };
}
