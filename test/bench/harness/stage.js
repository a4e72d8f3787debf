import { once } from 'node:events';
import { chmodSync, closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findFreePorts } from './http.js';
import { startLedger } from './ledger.js';
import { endAllProcesses, startProcess } from './processes.js';
import { DATA_FOLDER, SECONDS } from './settings.js';

const SHOWN_LOG_BYTES = 3000;

async function showEndOf(logFile) {
  const file = await open(logFile);
  const start = Math.max(0, (await file.stat()).size - SHOWN_LOG_BYTES);
  for await (const line of file.readLines({ start })) console.error(line);
}

/**
 * Starts a ledger and one contender on empty data, runs `measure`, and removes it all.
 *
 * A contender's module exports the names of the `ports` that it needs, an untimed `prepare` if it has one, and
 * `start`. That resolves to `submit` (which ends once the payment waits), `approve`, `result`, the `worker`
 * process that pays, `restart` to replace it, and perhaps `close`. A peer also exports its `application`.
 */
export async function onStage(name, measure, limitSeconds = 240 + 3 * SECONDS, options = {}) {
  const [module, variant] = name.split(':');
  const contender = await import(`../contenders/${module}.js`);
  const folder = mkdtempSync(join(DATA_FOLDER, 'countersign-bench-'));
  // PostgreSQL runs as another user, who must reach its folder inside.
  chmodSync(folder, 0o711);
  const logFile = join(folder, 'log');
  const logFd = openSync(logFile, 'a');
  const place = {
    ...options,
    module,
    variant,
    folder,
    ports: await findFreePorts(['ledger', 'worker', ...contender.ports]),
  };
  const run = (file, args, options) => startProcess(file, args, { folder, logFd, ...options });

  async function startApplication() {
    const child = run(
      process.execPath,
      [join(import.meta.dirname, 'application.js'), JSON.stringify(place)],
      { ipc: true },
    );
    await once(child, 'message');
    return child;
  }

  const ledger = await startLedger(place.ports.ledger);
  let client;
  let orderCount = 0;

  async function submit() {
    const orderId = `order-${++orderCount}`;
    await client.submit({ orderId, amount: 4200 });
    return orderId;
  }

  async function act() {
    const orderId = await submit();
    await client.approve(orderId);
    const result = await client.result(orderId);
    if (result?.orderId !== orderId) throw new Error(`${orderId} ended with ${JSON.stringify(result)}.`);
  }

  async function perform() {
    await contender.prepare?.(place);
    const startedAtMs = performance.now();
    client = await contender.start({ ...place, run, startApplication });
    return measure({
      client,
      ports: place.ports,
      ledger,
      submit,
      act,
      startedAtMs,
      orderCount: () => orderCount,
    });
  }

  const giveUp = async () => {
    await sleep(limitSeconds * 1000, undefined, { ref: false });
    throw new Error(`This took more than ${limitSeconds} s.`);
  };
  try {
    return await Promise.race([perform(), giveUp()]);
  } catch (error) {
    await showEndOf(logFile);
    throw error;
  } finally {
    await client?.close?.();
    await endAllProcesses();
    ledger.close();
    closeSync(logFd);
    rmSync(folder, { recursive: true });
  }
}

/** The `worker` and `restart` of a peer whose application is the process that pays. */
export async function withApplication({ startApplication }, calls) {
  const client = { ...calls, restart: async () => void (client.worker = await startApplication()) };
  await client.restart();
  return client;
}
