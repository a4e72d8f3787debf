// Starts the shop and the built Countersign in front of it, as an operator would.
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { readDatabase } from './records.js';
import { senderTo } from './sender.js';
import { startShop } from './shop.js';

export const PROGRAM = join(import.meta.dirname, '..', '..', 'dist', 'countersign.js');
export const CONFIG = join(import.meta.dirname, 'countersign.yaml');
export const DATABASE = join(import.meta.dirname, 'db.json');
export const CALLS = join(import.meta.dirname, 'calls.jsonl');

async function listeningUrl(server) {
  for await (const line of createInterface(server.stdout)) {
    const [, url] = /listening on (\S+)/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error('Countersign did not start.');
}

/** Resolves to `{ url, shop, tokens, data, send, stop }`. Stopping deletes the data folder, unless `keep` names it. */
export async function startRetail({ database = DATABASE, config = CONFIG, port = 0, keep } = {}) {
  if (!existsSync(PROGRAM)) throw new Error(`${PROGRAM} is missing. Build it with \`npm run build\`.`);
  if (keep !== undefined && existsSync(keep))
    throw new Error(`${keep} exists already. Give --keep a new folder, so that it holds this replay alone.`);
  const [readToken, writeToken] = [randomUUID(), randomUUID()];
  const shop = await startShop({ database: await readDatabase(database), readToken, writeToken });
  const data = keep ?? mkdtempSync(join(tmpdir(), 'countersign-retail-'));
  const commandLine = (...words) => [PROGRAM, ...words, '--config', config, '--data', data];
  // Nothing is inherited, so that a COUNTERSIGN_ variable cannot point this at a real log.
  const env = { SHOP_URL: shop.url, SHOP_READ_TOKEN: readToken, SHOP_WRITE_TOKEN: writeToken };

  const server = spawn(
    process.execPath,
    commandLine('serve', '--port', String(port), '--log-level', 'warn'),
    {
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const exited = once(server, 'exit');
  const discard = () => {
    server.kill('SIGKILL');
    if (keep === undefined) rmSync(data, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once('exit', discard);
  async function stop() {
    server.kill();
    await exited;
    await shop.close();
    process.off('exit', discard);
    discard();
  }

  async function tokenOf(name) {
    const { stdout } = await promisify(execFile)(process.execPath, commandLine('token', 'create', name), {
      env,
    });
    return stdout.trim();
  }

  try {
    const url = await listeningUrl(server);
    const [starter, reviewer, oncall] = await Promise.all(['support-bot', 'reviewer', 'oncall'].map(tokenOf));
    return { url, shop, tokens: { starter, reviewer, oncall }, data, send: senderTo(url), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
