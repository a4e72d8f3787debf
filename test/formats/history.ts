import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import Database from 'better-sqlite3';
import { csrfTokenOf } from '../../packages/http/src/gate.ts';
import { outsideAgent } from '../cluster/outside-agent.ts';

const NEW_ORDER = { note: '', refunded_cents: 0 };
const REASON = 'Zoë asked for it ☃';

/** Takes one proposal to each status. Each has an order of its own, whose id is also its key. */
async function proposeEveryWay({ target }, { bot, reviewer, oncall }, requests) {
  async function propose(id, action, args, { onWrite, ...more } = {}) {
    const order = target.add('orders', NEW_ORDER, id);
    if (onWrite) order.onWrite(onWrite);
    const request = { action, args: { id, ...args }, key: id, ...more };
    const proposal = await bot.post('/v1/proposals?wait=60', request);
    requests.set(proposal.id, request);
    return { ...proposal, order };
  }
  const refund = (id, more?) => propose(id, 'refund', { cents: 100 }, more);
  const setNote = (id, onWrite?) => propose(id, 'set_note', { note: REASON }, { onWrite });

  await propose('read', 'get_order', {});
  const { id, digest } = await refund('executed', { source: { reference: 'ticket/7' } });
  await reviewer.post(`/v1/proposals/${id}/approve?wait=60`, { digest, comment: REASON });
  await reviewer.reject(await refund('rejected'), REASON);
  await bot.post(`/v1/proposals/${(await refund('cancelled')).id}/cancel`, {});
  await bot.outcome(await refund('expired'));
  const draft = await propose('waiting', 'close_by_hand', { note: 'A draft.' });
  await propose('waiting', 'close_by_hand', { note: REASON }, { revises: draft.id });
  const stale = await refund('stale');
  stale.order.change({ refunded_cents: 1 });
  await reviewer.approve(stale);

  await propose('previewed', 'try_note', { note: 'new' });
  await setNote('failed', () => ({ status: 422, body: { error: 'Too long.' } }));
  await oncall.resolve(await setNote('confirmed', (proceed) => void proceed()), 'done');
  await oncall.resolve(await setNote('ruled-out', () => undefined), 'none');
  await setNote('unknown', () => undefined);
  await setNote('erased');
  await oncall.stop({ target: 'order/stopped' });
  await setNote('stopped');
}

async function proposeOverKafkaAndMcp(stage, token) {
  stage.target.add('orders', NEW_ORDER, 'other-ways');
  const send = outsideAgent(stage, JSON.parse(await stage.local('key', 'create', 'bot')));
  send({ action: 'get_order', args: { id: 'other-ways' }, source: { reference: REASON } });
  await stage.untilPublished('IntakeAnswered');

  const client = new Client({ name: 'freeze', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', stage.url()), { requestInit }));
  await client.callTool({ name: 'try_note', arguments: { id: 'other-ways', note: 'new' } });
  await client.close();
}

async function signInAndOut(stage) {
  const link = new URL(await stage.local('sign-in', 'leaver', '--url', stage.url()));
  const post = (url, body, headers = {}) =>
    fetch(url, {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
    });
  const { headers } = await post(link, { name: 'leaver', secret: link.hash.slice(1) });
  const [cookie] = headers.getSetCookie()[0].split(';');
  await post(
    new URL('/inbox/sign-out', link),
    {},
    { cookie, 'x-csrf-token': csrfTokenOf(cookie.split('=')[1]) },
  );
}

async function openIncident({ target, untilPublished }, oncall) {
  const [pager, gone] = ['pager', 'gone'].map((name) => target.add('hooks', {}, name));
  pager.onWrite(() => ({ status: 503 }));
  pager.onWrite(() => ({ status: 200 }));
  gone.onWrite(() => ({ status: 410 }));
  await oncall.post('/v1/incidents', { action: 'refund', reason: REASON });
  await untilPublished('DeliverySucceeded', 'ChannelDisabled');
}

/** A process probes the store only once an append has failed. */
async function failOneAppend({ data }, oncall) {
  const db = new Database(join(data, 'log.db'));
  db.exec("CREATE TRIGGER refuse BEFORE INSERT ON events BEGIN SELECT raise(FAIL, 'refused'); END");
  await oncall.stop();
  db.exec('DROP TRIGGER refuse').close();
  await oncall.get('/readyz');
}

/** Uses the product so that it writes every type of event, and returns what a later version must still say. */
export async function makeHistory(stage) {
  const { local, clientOf } = stage;
  const tokens = {};
  for (const name of ['bot', 'desk', 'careless', 'reviewer', 'leaver', 'oncall'])
    tokens[name] = (await local('token', 'create', name)).trim();
  const cast = Object.fromEntries(Object.entries(tokens).map(([name, token]) => [name, clientOf(token)]));
  const { careless, desk, oncall } = cast;
  tokens.handoff = (await desk.post('/v1/handoffs', { ttl: '36500d', targets: ['order/read'] })).token;

  const requests = new Map();
  await proposeEveryWay(stage, cast, requests);
  await proposeOverKafkaAndMcp(stage, tokens.bot);
  for (let count = 0; count < 2; count++) await careless.propose('refund', {});
  await oncall.post('/v1/drills', {});
  await signInAndOut(stage);
  await openIncident(stage, oncall);
  await failOneAppend(stage, oncall);
  await stage.restart(async () => {
    for (const signer of ['admin', 'executor']) await local('cluster', 'rotate-key', signer);
    await local('token', 'revoke', 'leaver');
    await local('audit', 'erase', '--target', 'order/erased');
  });
  await stage.untilPublished('PayloadsErased', 'ExecutorLeft', 'CheckpointSigned');

  const { items } = await oncall.get('/v1/proposals');
  return {
    throwAwayTokens: tokens,
    stops: await oncall.stops(),
    proposals: items.map(({ id, status, code, digest, args, result, reference, erased }) => ({
      reply: { id, status, code, digest, args, result, reference, erased },
      request: requests.get(id),
    })),
  };
}
