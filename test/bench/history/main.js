// Compares the built server on an empty log and on one with a long history, and prints a table. Build first.
// BENCH_HISTORY is how many there are of each: stops, drills, tokens, sign-ins, revisions, hits and ledgers.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { findFreePorts } from '../harness/http.js';
import { startLedger } from '../harness/ledger.js';
import { endProcess, startProcess, usage } from '../harness/processes.js';
import { DATA_FOLDER, HOST } from '../harness/settings.js';

const COUNT = Number(process.env.BENCH_HISTORY ?? 100_000);
/** Requests of each kind, after a third as many to warm up. The breaker must not trip on them. */
const REQUESTS = Math.min(300, Number(process.env.BENCH_REQUESTS ?? 300));
const MAX_SETTLE_SECONDS = 3600;
const ROOT = join(import.meta.dirname, '../../..');
const PROGRAM = join(ROOT, 'dist/countersign.js');
const CONFIGURATION = join(import.meta.dirname, 'countersign.yaml');

async function loadFill() {
  const outfile = join(ROOT, 'node_modules/.cache/bench/fill.mjs');
  const setup = (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) =>
      path.startsWith('@countersign/') ? undefined : { path, external: true },
    );
  await build({
    entryPoints: [join(import.meta.dirname, 'fill.js')],
    ...{ outfile, bundle: true, format: 'esm', platform: 'node', plugins: [{ name: 'workspace', setup }] },
  });
  return import(pathToFileURL(outfile).href);
}

const { fill, openLog, createSignInLink } = await loadFill();
const folder = mkdtempSync(join(DATA_FOLDER, 'countersign-history-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
const ports = await findFreePorts(['server', 'ledger']);
const origin = `http://${HOST}:${ports.server}`;
await startLedger(ports.ledger);

const optionsFor = (data) => ({ config: CONFIGURATION, data: join(folder, data) });
const run = (data, ...words) =>
  startProcess(process.execPath, [PROGRAM, ...words, '--config', CONFIGURATION, '--data', data], {
    ...{ folder, logFd: 'ignore', stdout: 'pipe', endSignal: 'SIGTERM' },
    variables: { LEDGER_URL: `http://${HOST}:${ports.ledger}` },
  });

async function serve(data) {
  const server = run(data, 'serve', '--port', ports.server);
  const [first] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  if (!String(first).includes('listening')) throw new Error('Countersign did not start.');
  return server;
}

/** The CPU time of the children that have ended. */
const endedCpuMs = () => {
  const [userTicks, systemTicks] = readFileSync('/proc/self/stat', 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(13);
  return (Number(userTicks) + Number(systemTicks)) * 10;
};

async function createToken(data, name) {
  const command = run(data, 'token', 'create', name);
  const [token] = await Promise.all([text(command.stdout), once(command, 'exit')]);
  return { authorization: `Bearer ${token.trim()}` };
}

async function send(headers, method, path, body) {
  const json = body && { 'content-type': 'application/json' };
  const reply = await fetch(origin + path, {
    method,
    headers: { ...headers, ...json },
    body: JSON.stringify(body),
    redirect: 'manual',
  });
  const content = await reply.text();
  if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${content}`);
  return { headers: reply.headers, ...(content.startsWith('{') && JSON.parse(content)) };
}

let server = await serve('empty');
const [agent, operator] = [await createToken('empty', 'payer'), await createToken('empty', 'oncall')];

async function propose(action, wanted) {
  const orderId = randomUUID();
  const proposal = await send(agent, 'POST', '/v1/proposals?wait=60', {
    action,
    args: { orderId, amount: 1 },
    key: orderId,
  });
  if (proposal.status !== wanted) throw new Error(`A proposal is ${proposal.status}. ${proposal.message}`);
  return proposal;
}

function requestsOn(log, proposalId) {
  let session;
  return {
    'A write under a limit': () => propose('pay', 'executed'),
    'A denial that a breaker counts': () => propose('no_such_action', 'denied'),
    'Reading a last revision': () => send(operator, 'GET', `/v1/proposals/${proposalId}`),
    async 'Setting and lifting a stop'() {
      const { id } = await send(operator, 'POST', '/v1/stops', {
        scope: { target: 'order/other' },
        reason: 'A test.',
      });
      await send(operator, 'DELETE', `/v1/stops/${id}`);
    },
    async 'A drill'() {
      if (!(await send(operator, 'POST', '/v1/drills', {})).passed) throw new Error('A drill failed.');
    },
    async 'Signing in'() {
      const { url } = await createSignInLink(
        log,
        { document: { people: { oncall: {} } } },
        { name: 'oncall', origin, ttl: '1m' },
      );
      const { headers } = await send({}, 'POST', '/inbox/sign-in/link', {
        name: 'oncall',
        secret: new URL(url).hash.slice(1),
      });
      session = {
        cookie: headers
          .getSetCookie()
          .map((cookie) => cookie.split(';')[0])
          .join('; '),
      };
    },
    'The inbox’s page of stops': () => send(session, 'GET', '/inbox/stops'),
  };
}

/** Waits until the views, the witness and the checkpoints have caught up, which shows as an idle second. */
async function settle() {
  for (let seconds = 0, before = -Infinity; usage().cpuMs - before > 50; seconds++) {
    if (seconds === MAX_SETTLE_SECONDS) throw new Error('The server never became idle.');
    before = usage().cpuMs;
    await sleep(1000);
  }
}

async function timeToFirstWrite(data) {
  const startedAtMs = performance.now();
  server = await serve(data);
  await propose('pay', 'executed');
  return [performance.now() - startedAtMs, usage().cpuMs];
}

async function measure(data, proposalId) {
  const figures = {};
  [figures['First start to first write, ms'], figures['First start to first write, CPU ms']] =
    await timeToFirstWrite(data);
  await settle();
  await endProcess(server);
  [figures['Restart to first write, ms'], figures['Restart to first write, CPU ms']] =
    await timeToFirstWrite(data);
  await settle();
  figures['Memory after the restart, MB'] = usage().rssMb;
  const log = await openLog(optionsFor(data));
  for (const [name, request] of Object.entries(requestsOn(log, proposalId))) {
    for (let sent = 0; sent < REQUESTS / 3; sent++) await request();
    const before = usage().cpuMs;
    for (let sent = 0; sent < REQUESTS; sent++) await request();
    figures[`${name}, CPU ms`] = (usage().cpuMs - before) / REQUESTS;
  }
  figures['Memory after the requests, MB'] = usage().rssMb;
  await Promise.all([log.close(), endProcess(server)]);
  const before = endedCpuMs();
  await createToken(data, 'payer');
  return { ...figures, '`token create`, CPU ms': endedCpuMs() - before };
}

const { id } = await propose('pay', 'executed');
await propose('no_such_action', 'denied');
await endProcess(server);
cpSync(join(folder, 'empty'), join(folder, 'full'), { recursive: true });
const revisedId = await fill(optionsFor('full'), COUNT, id);
const [empty, full] = [await measure('empty', id), await measure('full', revisedId)];

const shown = (value) => Number(value.toPrecision(3)).toLocaleString('en');
console.log(`| | Empty log | ${COUNT.toLocaleString('en')} of each |\n|---|--:|--:|`);
for (const name of Object.keys(empty))
  console.log(`| ${name} | ${shown(empty[name])} | ${shown(full[name])} |`);
process.exit();
