// No peer, but the most that this harness can show: five flushed rows an action, with no rules and no recovery.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { listen, send } from '../harness/http.js';
import { pay } from '../harness/ledger.js';
import { withApplication } from '../harness/stage.js';
import { keepingResults } from './results.js';

export const ports = [];

async function openRows(file) {
  const { default: Database } = await import('better-sqlite3');
  const db = new Database(file);
  db.exec(
    'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE steps (order_id, step, filler)',
  );
  const insert = db.prepare('INSERT INTO steps VALUES (?, ?, ?)');
  const filler = randomBytes(300).toString('hex');
  const commit = db.transaction((rows) => rows.forEach((row) => insert.run(...row, filler)));
  let group;
  // The rows of one turn of the event loop share a commit.
  return (...row) => {
    group ??= {
      rows: [],
      committed: new Promise(setImmediate).then(() => {
        commit(group.rows);
        group = undefined;
      }),
    };
    group.rows.push(row);
    return group.committed;
  };
}

export async function application({ folder, ports }) {
  const record = await openRows(join(folder, 'rows.db'));
  const waiting = new Map();
  await listen(ports.worker, {
    async submit(payment) {
      for (const step of ['proposed', 'waiting']) await record(payment.orderId, step);
      waiting.set(payment.orderId, payment);
    },
    async approve({ orderId }) {
      for (const step of ['approved', 'started']) await record(orderId, step);
      const result = await pay(ports, waiting.get(orderId));
      waiting.delete(orderId);
      await record(orderId, 'done');
      return result;
    },
  });
}

export function start(stage) {
  const { keep, result } = keepingResults();
  return withApplication(stage, {
    submit: (payment) => send(stage.ports.worker, '/submit', payment),
    approve: (orderId) => keep(orderId, send(stage.ports.worker, '/approve', { orderId })),
    result,
  });
}
