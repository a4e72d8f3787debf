import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const CREDENTIALS = { READ_TOKEN: 'read-6f1c0e7a9b', WRITE_TOKEN: 'write-42d8b3c5e1' };

/**
 * A record store with ETags, which counts every write that takes effect. `POST /KIND/ID/refunds` adds to a
 * record's refunds, and any other write merges its body into the record. It ignores a repeated key only for
 * refunds, and only `GET /refunds/KEY` can find a write afterwards.
 */
export async function startTarget(port = 0) {
  const records = new Map();
  const refunds = new Map();
  const [requests, effects, faults] = [[], [], []];
  const etagOf = (record) => `"${record.version}"`;

  function answer({ method, path, recordPath, headers, body }) {
    const key = headers['idempotency-key'];
    const record = records.get(recordPath);
    const token = method === 'GET' ? CREDENTIALS.READ_TOKEN : CREDENTIALS.WRITE_TOKEN;
    if (headers.authorization !== `Bearer ${token}`) return { status: 401, body: { error: 'wrong token' } };
    if (method === 'GET') {
      const found = path.startsWith('/refunds/') ? refunds.get(path.split('/')[2]) : record;
      return found
        ? { status: 200, body: found, headers: { etag: etagOf(found) } }
        : { status: 404, body: {} };
    }
    const isRefund = path.endsWith('/refunds');
    if (isRefund && refunds.has(key)) return { status: 200, body: refunds.get(key) };
    if (!record) return { status: 404, body: {} };
    if (headers['if-match'] && headers['if-match'] !== etagOf(record)) return { status: 412, body: {} };
    effects.push({ recordPath, body, key });
    const changes = isRefund ? { refunded_cents: record.refunded_cents + body.amount_cents } : body;
    Object.assign(record, changes, { version: record.version + 1 });
    if (isRefund) refunds.set(key, { id: `re_${refunds.size + 1}`, ...body });
    return { status: 200, body: isRefund ? refunds.get(key) : record };
  }

  const server = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const recordPath = path.split('?')[0].split('/').slice(0, 3).join('/');
    const request = { method, path, recordPath, headers, body: JSON.parse((await text(incoming)) || 'null') };
    requests.push(request);
    const fault = faults.find((candidate) => candidate.times > 0 && candidate.matches(request));
    if (fault) fault.times--;
    const reply = await (fault ? fault.handle(() => answer(request), request) : answer(request));
    if (!reply) return void response.destroy();
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.body ?? {}));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  let count = 0;
  return {
    url,
    env: { TARGET_URL: url, ...CREDENTIALS },
    requests,
    effects,
    /** Makes a record, by default with a new id, and returns the means to watch and disturb it. */
    add(kind, fields, id = `${kind.slice(0, -1)}-${++count}`) {
      const recordPath = `/${kind}/${encodeURIComponent(id)}`;
      const record = { id, version: 1, ...fields };
      records.set(recordPath, record);
      const isWrite = (request) => request.recordPath === recordPath && request.method !== 'GET';
      const isRead = (request) => request.recordPath === recordPath && request.method === 'GET';
      return {
        id,
        record,
        effects: () => effects.filter((effect) => effect.recordPath === recordPath),
        writesReceived: () => requests.filter(isWrite),
        /** Someone else changes the record. */
        change: (changes) => Object.assign(record, changes, { version: record.version + 1 }),
        /** `handle(proceed, request)` answers instead. Returning nothing drops the connection. */
        onWrite: (handle, times = 1) => faults.push({ matches: isWrite, handle, times }),
        onRead: (handle, times = 1) => faults.push({ matches: isRead, handle, times }),
      };
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** A promise that a test settles when it chooses. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
