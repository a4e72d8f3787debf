// A small shop with ETags and idempotency keys. It enforces no refund rule: that is Countersign's job.
import Fastify from 'fastify';

const order = (id, state, totalCents) => [
  id,
  { id, state, total_cents: totalCents, refunded_cents: 0, note: '', version: 1 },
];

export async function startShop({ port, readToken, writeToken }) {
  const orders = new Map([
    order('1042', 'paid', 4200),
    order('1043', 'shipped', 9000),
    order('1044', 'cancelled', 2500),
  ]);
  const refunds = new Map();
  const etagOf = ({ version }) => `"${version}"`;
  const app = Fastify();

  app.addHook('preHandler', async (request, reply) => {
    const token = request.method === 'GET' ? readToken : writeToken;
    if (request.headers.authorization !== `Bearer ${token}`)
      return reply.code(401).send({ error: 'wrong token' });
    const { id } = request.params;
    if (id !== undefined && !orders.has(id)) return reply.code(404).send({ error: 'no such order' });
  });

  app.get('/orders/:id', async ({ params }, reply) => {
    const found = orders.get(params.id);
    return reply.header('etag', etagOf(found)).send(found);
  });

  app.put('/orders/:id/note', async ({ params, body }) => {
    const found = orders.get(params.id);
    return Object.assign(found, { note: body.note, version: found.version + 1 });
  });

  app.post('/orders/:id/refunds', async ({ params, body, headers }, reply) => {
    const [found, key] = [orders.get(params.id), headers['idempotency-key']];
    if (refunds.has(key)) return refunds.get(key);
    if (headers['if-match'] !== etagOf(found))
      return reply.code(412).send({ error: 'the order has changed' });
    found.refunded_cents += body.amount_cents;
    found.version += 1;
    refunds.set(key, { id: `re_${refunds.size + 1}`, order_id: found.id, amount_cents: body.amount_cents });
    return reply.code(201).send(refunds.get(key));
  });

  app.get('/refunds/:key', async ({ params }, reply) => refunds.get(params.key) ?? reply.code(404).send({}));

  return { url: await app.listen({ host: '127.0.0.1', port }), orders, refunds, close: () => app.close() };
}
