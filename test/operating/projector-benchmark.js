// Measures the projector, and a new replica's start, on a generated log. After a build:
// node test/operating/projector-benchmark.js [EVENTS] [WAITING] [rates|replica]
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const [eventCount = 30_000, waitingCount = 64, only] = process.argv.slice(2);
/** The search index verifies every event that it fills in, so the rates are taken on no more than this many. */
const MAX_RATE_EVENTS = 30_000;
const root = resolve(import.meta.dirname, '../..');
const program = join(root, 'dist/countersign.js');
const cwd = mkdtempSync(join(tmpdir(), 'countersign-projector-'));
let server;
process.on('SIGTERM', () => process.exit(1));
process.on('exit', () => {
  server?.kill('SIGKILL');
  rmSync(cwd, { recursive: true });
});

const target = createServer((_, reply) => reply.setHeader('content-type', 'application/json').end('{}'));
await once(target.listen(0, '127.0.0.1'), 'listening');
writeFileSync(
  join(cwd, 'countersign.yaml'),
  `version: 1
agents: { bot: { actions: [ping], targets: ["**"] } }
connections: { shop: { type: http, environment: production, url: "http://127.0.0.1:${target.address().port}" } }
actions:
  ping: { effect: irreversible, connection: shop, target: ping, args: { type: object }, apply: { post: /ping },
          recovery: { instructions: None. } }
policy: [{ name: pings, then: allow }]`,
);

symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));
const outfile = join(cwd, 'measure.mjs');
const external = Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).dependencies);
const entryPoints = [join(import.meta.dirname, 'measure-projector.ts')];
await build({ entryPoints, outfile, external, bundle: true, format: 'esm', platform: 'node' });
const { generateLog, loadConfiguration, measureProjector } = await import(pathToFileURL(outfile));
const { hash: configurationHash } = await loadConfiguration(join(cwd, 'countersign.yaml'));
await generateLog(join(cwd, 'full'), Number(eventCount), {
  waitingCount: Number(waitingCount),
  configurationHash,
});

if (only !== 'replica') {
  mkdirSync(join(cwd, 'views'));
  const rates = await measureProjector(join(cwd, 'full'), join(cwd, 'views'), MAX_RATE_EVENTS);
  console.log('Events for each second of CPU:', rates);
}

/** Starts a server on a log with no views and no witness, as on a new host. */
async function timeFirstResult(data) {
  const token = String(
    execFileSync(process.execPath, [program, 'token', 'create', 'bot', '--data', data], { cwd }),
  );
  for (const name of readdirSync(join(cwd, data)))
    if (/^(views|witness)/.test(name)) rmSync(join(cwd, data, name));
  const startedAtMs = performance.now();
  const elapsedMs = () => Math.round(performance.now() - startedAtMs);
  const args = [program, 'serve', '--data', data, '--port', '0', '--log-level', 'error'];
  const env = { COUNTERSIGN_METRICS_TOKEN: 'for-the-benchmark' };
  server = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [url] = /http\S+/.exec(await once(server.stdout, 'data'));
  const reply = await fetch(`${url}/v1/proposals?wait=60`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token.trim()}`, 'content-type': 'application/json' },
    body: JSON.stringify({ action: 'ping', args: {}, key: 'first' }),
  }).then((response) => response.json());
  if (reply.status !== 'executed') throw new Error(JSON.stringify(reply));
  const firstResultMs = elapsedMs();
  const headers = { authorization: `Bearer ${env.COUNTERSIGN_METRICS_TOKEN}` };
  const scrape = async () => (await fetch(`${url}/metrics`, { headers })).text();
  const cpuSecondsByThen = Number(/^process_cpu_seconds_total (.+)/m.exec(await scrape())[1]);
  while (!(await scrape()).includes('view_complete{view="open_work"} 1')) await sleep(250);
  const openWorkCompleteMs = elapsedMs();
  server.kill('SIGKILL');
  return { firstResultMs, cpuSecondsByThen, openWorkCompleteMs };
}

if (only !== 'rates')
  for (const data of ['empty', 'full']) console.log(`${data} log:`, await timeFirstResult(data));
process.exit(0);
