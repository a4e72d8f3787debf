import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** Every so many jobs the bank refuses, or pays and then answers 500. */
const [REFUSES_EVERY, FUMBLES_EVERY] = [13, 17];

/**
 * The target, and its own record of what took effect. `POST /keyed/ACCOUNT` ignores a key that it has
 * seen, and `POST /plain/ACCOUNT` pays every time. A write, or a read of an account, first waits for `gate`, which
 * may say that the write is to be dropped.
 */
export async function startBank({ host = '127.0.0.1', gate } = {}) {
  const [versions, effects, receipts] = [new Map(), new Map(), new Map()];
  const [keys, cancelled] = [new Set(), new Set()];
  const arrivals = [];
  const add = (counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1);
  const etagOf = (account) => `"${versions.get(account) ?? 0}"`;
  let hold;

  function pay({ kind, account, job, headers }) {
    const key = headers['idempotency-key'];
    if (kind === 'keyed' && keys.has(key)) return 200;
    if (headers['if-match'] && headers['if-match'] !== etagOf(account)) return 412;
    if (job % REFUSES_EVERY === REFUSES_EVERY - 1 || cancelled.has(job)) return 422;
    keys.add(key);
    add(versions, account);
    add(effects, job);
    return job % FUMBLES_EVERY === FUMBLES_EVERY - 1 ? 500 : 200;
  }

  async function answer(request, response) {
    const { method, headers } = request;
    const [, kind, name] = request.url.split('/');
    const reply = (status, body = {}, more = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...more }).end(JSON.stringify(body));
    if (method === 'GET' && kind === 'payments')
      return effects.has(Number(name)) ? reply(200, { id: name }) : reply(404);
    const from = request.socket.remoteAddress;
    if (method === 'GET') {
      await gate?.({ from });
      return reply(200, { state: 'open', version: versions.get(name) ?? 0 }, { etag: etagOf(name) });
    }

    const write = { kind, account: name, headers, ...(await json(request)) };
    arrivals.push({ job: write.job, from, atMs: performance.now() });
    if ((await gate?.({ from, job: write.job })) === 'drop') return response.destroy();
    const holder = hold;
    hold = undefined;
    if (holder) await holder({ sender: headers['x-sender'], commit: () => pay(write) });
    else reply(pay(write));
    add(receipts, write.job);
  }

  // A sender can die in the middle of its body.
  const server = createServer((request, response) =>
    answer(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, host), 'listening');

  return {
    url: `http://${host}:${server.address().port}`,
    /** For each job, how often it took effect, and how many of its requests the bank has finished with. */
    effects,
    receipts,
    /** Every write that reached the bank, whatever became of it. */
    arrivals,
    /** Says whether a job was paid. If it was not, it never will be. */
    cancel(job) {
      cancelled.add(job);
      return effects.has(job);
    },
    /** Hands the next write to `work`, which may commit it. That write is never answered. */
    holdNextWrite: (work) =>
      new Promise((resolve, reject) => (hold = (write) => work(write).then(resolve, reject))),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
