// An HTTP shop with ETags and idempotency keys. It does whatever it is told: the rules are Countersign's job.
import { createHash } from 'node:crypto';
import Fastify from 'fastify';
import {
  cancel,
  changeItems,
  movePayment,
  Records,
  requestExchange,
  requestReturn,
  setAddress,
  totalOf,
} from './records.js';

const WRITES = [
  ['POST', 'orders', 'cancellation', cancel],
  ['PUT', 'orders', 'address', setAddress],
  ['PUT', 'orders', 'payment', movePayment],
  ['POST', 'orders', 'item-changes', changeItems],
  ['POST', 'orders', 'exchange', requestExchange],
  ['POST', 'orders', 'return', requestReturn],
  ['PUT', 'users', 'address', setAddress],
];

const etagOf = (record) => `"${createHash('sha256').update(JSON.stringify(record)).digest('base64url')}"`;
const notFound = (reply) => reply.code(404).send({ error: 'not found' });

function addReads(app, records) {
  const get = (path, find) =>
    app.get(path, async ({ params, query }, reply) => {
      const found = find({ ...query, ...params });
      return found ? reply.header('etag', etagOf(found)).send(found) : notFound(reply);
    });

  for (const table of ['orders', 'users', 'products'])
    get(`/${table}/:id`, ({ id }) => records.get(table, id));
  get('/users/:userId/payment-methods/:id', ({ userId, id }) => records.paymentMethod(userId, id));
  get('/items/:id', ({ id }) => records.item(id));
  get('/products', () => records.products().map(({ name, product_id }) => ({ name, product_id })));
  get('/directory', (details) => {
    const id = records.findUserId(details);
    return id && { user_id: id };
  });
  get('/sum', ({ of = '' }) => ({
    sum: totalOf((of.replaceAll(' ', '').match(/-?[\d.]+/g) ?? []).map(Number)),
  }));
  get('/support-desk', () => ({ email: 'support@shop.example' }));
}

/** `writes` lists every write that arrived, repeats included. `records.reset()` restores the database. */
export async function startShop({ database, port = 0, readToken, writeToken }) {
  const records = new Records(database);
  const writes = [];
  const answersByKey = new Map();
  const app = Fastify();

  app.addHook('onRequest', async ({ method, headers }, reply) => {
    if (headers.authorization !== `Bearer ${method === 'GET' ? readToken : writeToken}`)
      return reply.code(401).send({ error: 'wrong token' });
  });
  addReads(app, records);
  for (const [method, table, part, change] of WRITES) {
    const handler = async ({ url, params, body, headers }, reply) => {
      const { 'idempotency-key': key, 'if-match': expected } = headers;
      writes.push({ method, url, body, key });
      if (answersByKey.has(key)) return answersByKey.get(key);
      const record = records.get(table, params.id);
      if (!record) return notFound(reply);
      if (expected && expected !== etagOf(record)) return reply.code(412).send({ error: 'it has changed' });
      change(records, record, body);
      if (key) answersByKey.set(key, structuredClone(record));
      return record;
    };
    app.route({ method, url: `/${table}/:id/${part}`, handler });
  }

  return { url: await app.listen({ host: '127.0.0.1', port }), records, writes, close: () => app.close() };
}
