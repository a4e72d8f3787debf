import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect } from 'vitest';

export const BOT_TOKEN = 'xoxb-1-not-a-real-token';
export const SIGNING_SECRET = 'not-a-real-signing-secret';
export const TEAM = 'T0TEAM';

export const slackApp = (channel, more) => ({
  type: 'slack_app',
  url: '${SLACK_API}',
  token: '${SLACK_TOKEN}',
  signing_secret: '${SLACK_SECRET}',
  channel,
  ...more,
});

export const textsOf = ({ blocks }) =>
  blocks.flatMap((block) => (block.type === 'context' ? block.elements : (block.text ?? [])));
export const wordsOf = (message) =>
  textsOf(message)
    .map(({ text }) => text)
    .join('\n');
export const buttonsOf = ({ blocks }) => blocks.find(({ type }) => type === 'actions')?.elements ?? [];

function errorIn({ headers }, body) {
  if (headers.authorization !== `Bearer ${BOT_TOKEN}`) return 'invalid_auth';
  if (!/^C[A-Z0-9]+$/.test(body.channel)) return 'channel_not_found';
  const isInvalid = textsOf(body).some(({ text }) => text.length === 0 || text.length > 3000);
  if (isInvalid || body.blocks.length > 50) return 'invalid_blocks';
  return wordsOf(body).length > 11_000 ? 'msg_blocks_too_long' : undefined;
}

/** Slack's Web API on loopback. As Slack does, it answers most failures with 200 and `ok: false`. */
export async function startSlack() {
  const [messages, calls, replies, faults] = [[], [], new Map(), []];
  let pressCount = 0;

  function call(method, request, body) {
    calls.push({ method, body, atMs: Date.now() });
    const place = faults.findIndex(
      (fault) => fault.method === method && JSON.stringify(body).includes(fault.about),
    );
    if (place >= 0) return faults.splice(place, 1)[0].answer;
    const error = errorIn(request, body);
    if (error) return { body: { ok: false, error } };
    if (method === 'chat.postMessage')
      messages.push({ ...body, ts: `1700000000.${100_000 + messages.length}` });
    const message = body.ts
      ? messages.find(({ ts, channel }) => ts === body.ts && channel === body.channel)
      : messages.at(-1);
    if (!message) return { body: { ok: false, error: 'message_not_found' } };
    Object.assign(message, body);
    return { body: { ok: true, channel: message.channel, ts: message.ts } };
  }

  const server = createServer(async (request, response) => {
    const [, area, name] = request.url.split('/');
    const sent = await json(request);
    if (area === 'replies') replies.set(name, [...(replies.get(name) ?? []), sent]);
    const { status = 200, headers, body = {} } = area === 'api' ? call(name, request, sent) : {};
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  const slack = {
    env: { SLACK_API: `${origin}/api`, SLACK_TOKEN: BOT_TOKEN, SLACK_SECRET: SIGNING_SECRET },
    replies,
    callsAbout: ({ id }) => calls.filter(({ body }) => JSON.stringify(body).includes(id)),
    /** Gives this answer to the next such call that holds the text `about`. */
    failOnce: (method, about, answer) => faults.push({ method, about, answer }),
    /** Resolves with a copy of the proposal's first message in a channel, once that says `words`. */
    async message(channel, { id }, words = 'Posted') {
      const find = () =>
        messages.find((one) => one.channel === channel && wordsOf(one).includes(`Proposal: ${id}`));
      await expect.poll(() => (find() ? `Posted: ${wordsOf(find())}` : '')).toContain(words);
      return structuredClone(find());
    },

    /** A request as Slack sends it when someone presses a button. It can be sent more than once. */
    pressOf(
      message,
      user,
      action,
      { team = TEAM, note = null, value, secret = SIGNING_SECRET, ageSeconds = 0 } = {},
    ) {
      const id = String(++pressCount);
      const button = buttonsOf(message).find(({ action_id }) => action_id === action);
      const payload = {
        type: 'block_actions',
        user: { id: user, username: 'someone', team_id: team },
        team: { id: TEAM },
        channel: { id: message.channel },
        container: { type: 'message', message_ts: message.ts, channel_id: message.channel },
        message,
        state: { values: { note: { note: { type: 'plain_text_input', value: note } } } },
        response_url: `${origin}/replies/${id}`,
        actions: [{ ...button, action_id: action, ...(value && { value }), action_ts: `1700000001.${id}` }],
      };
      const body = new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
      const timestamp = String(Math.floor(Date.now() / 1000) - ageSeconds);
      const headers = {
        'content-type': 'application/x-www-form-urlencoded',
        'x-slack-request-timestamp': timestamp,
        'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
      };
      async function send(url, changes?) {
        const init = { method: 'POST', headers, body, signal: AbortSignal.timeout(3000), ...changes };
        const response = await fetch(`${url}/slack/interactions`, init);
        await response.text();
        return response.status;
      }
      return {
        id,
        body,
        send,
        /** Resolves with what only the user is told. */
        async answerFrom(url) {
          expect(await send(url)).toBe(200);
          await expect.poll(() => replies.get(id)).toBeDefined();
          const [reply] = replies.get(id);
          expect(reply).toMatchObject({ response_type: 'ephemeral', replace_original: false });
          return wordsOf(reply);
        },
      };
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return slack;
}
