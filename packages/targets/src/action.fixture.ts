import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { Names } from '@countersign/core';
import { checkCall } from '@countersign/rules';
import { onTestFinished } from 'vitest';
import { folderWith } from '@countersign/connectors/fixture';
import { ConnectionPool } from './connection-pool.ts';
import { isSameDestination } from './destination.ts';
import { makeLookUp } from './observe.ts';
import { translateCall } from './translate.ts';

const NAMES = new Names('log', 'a secret for names', false);
const agent = { name: 'bot', owner: null, onBehalfOf: null };

/** A target that answers `shop.reply`, which is a body, a status and headers. */
export async function shopWith(...reply) {
  const shop = { reply, received: [] };
  const server = createServer(({ url, headers }, response) => {
    shop.received.push({ url, headers });
    const [body, status = 200, more] = shop.reply;
    response.writeHead(status, { 'content-type': 'application/json', ...more }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(shop, { url: `http://127.0.0.1:${server.address().port}` });
}

/** Stands in for the log's prints. All who are given one array see each other's. */
export function printsIn(recorded) {
  let count = 0;
  return {
    record: async (print) => void recorded.push(print),
    readNew: async () => recorded.slice(count, (count = recorded.length)),
  };
}

export async function load(connections, more = {}, environment = {}, folder = folderWith(), prints?) {
  const act = {
    effect: 'irreversible',
    connection: 'shop',
    args: { type: 'object', properties: { from: { type: 'string' }, to: { type: 'string' } } },
    target: 'order/1',
    apply: { post: '/orders/1' },
    recovery: { owner: 'ann', instructions: 'Put it back.' },
    ...more,
  };
  const file = join(folder, 'countersign.yaml');
  const people = { ann: { roles: ['approver', 'operator'] } };
  writeFileSync(file, JSON.stringify({ version: 1, people, connections, actions: { act } }));
  const configuration = await loadConfiguration(file);
  const pool = new ConnectionPool(environment, ['read', 'write'], NAMES, join(folder, 'logins'), prints);
  const opened = pool.for(configuration);
  onTestFinished(() => pool.close());
  const action = configuration.actions.get('act');
  const callWith = (args = {}) =>
    checkCall(
      configuration,
      { agent, context: {}, actions: ['act'], scope: [['**']] },
      { action: 'act', args },
    ).value;
  const reconciling = { where: 'reconcile', use: 'reconcile', observations: {}, action, more: { key: 'k' } };
  return {
    action,
    connections: opened,
    connectionsNow: () => pool.for(configuration),
    callWith,
    translate: (args?, shown?) =>
      translateCall(pool.for(configuration), callWith(args), 'k', shown).then(
        ({ value, reason }) => value ?? reason,
      ),
    reconcile: (more?) =>
      makeLookUp(opened, { ...reconciling, ...more, situation: callWith(), step: action.reconcile }),
    leadsAsIn: (review) => isSameDestination(opened, review, action),
    async send({ request }) {
      const send = { writes: true, key: 'k', signal: AbortSignal.timeout(30_000) };
      return (await opened.connectorOf('shop')).apply(request, send);
    },
  };
}

export const at = (url, more?) => ({ shop: { type: 'http', url, ...more } });
