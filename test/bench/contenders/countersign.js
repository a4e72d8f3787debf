// The built program, as a user runs it, through its public HTTP API.
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { send } from '../harness/http.js';
import { startPostgres } from '../harness/postgres.js';
import { HOST, PROFILE_FOLDER, ROOT } from '../harness/settings.js';
import { keepingResults } from './results.js';

export const ports = ['postgres', 'second', 'third'];

const PROGRAM = join(ROOT, 'dist/countersign.js');
const LAUNCHER = join(ROOT, 'infra/cluster/start.js');
const CONFIGURATION = join(import.meta.dirname, 'countersign.yaml');
const ONE_OF_EACH = ['policy', 'approval', 'executor'].flatMap((service) => ['--run', `${service}=1`]);
const WAIT = '?wait=60';
const MCP_HEADERS = { accept: 'application/json, text/event-stream', 'mcp-protocol-version': '2025-11-25' };

const places = (configuration = CONFIGURATION, data = 'data') => ['--config', configuration, '--data', data];

const storeOf = ({ variant, ports }) =>
  variant === 'postgres'
    ? { COUNTERSIGN_STORE: `postgres://postgres@${HOST}:${ports.postgres}/postgres` }
    : {};

async function serve(stage, data, port = stage.ports.worker) {
  const { ports, run, variant, configuration } = stage;
  const profiling = PROFILE_FOLDER ? ['--cpu-prof', `--cpu-prof-dir=${PROFILE_FOLDER}`] : [];
  const command = variant === 'kafka' ? [LAUNCHER, ...ONE_OF_EACH] : [...profiling, PROGRAM, 'serve'];
  const variables = {
    ...storeOf(stage),
    LEDGER_URL: `http://${HOST}:${ports.ledger}`,
    LEDGER_READ_TOKEN: 'a-token-that-reads',
    LEDGER_WRITE_TOKEN: 'a-token-that-writes',
  };
  const options = { variables, stdout: 'pipe', endSignal: 'SIGTERM' };
  const server = run(process.execPath, [...command, ...places(configuration, data), '--port', port], options);
  const [first] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  if (!String(first).includes('listening')) throw new Error('Countersign did not start.');
  return server;
}

async function bearerFor(stage, name) {
  const { run, configuration } = stage;
  const { stdout } = run(process.execPath, [PROGRAM, 'token', 'create', name, ...places(configuration)], {
    stdout: 'pipe',
    variables: storeOf(stage),
  });
  return { authorization: `Bearer ${(await text(stdout)).trim()}` };
}

export async function start(stage) {
  const { ports, folder, variant, replicas = 1 } = stage;
  const sql = variant === 'postgres' ? await startPostgres(stage) : undefined;
  const [worker, agent, reviewer] = await Promise.all([
    serve(stage),
    bearerFor(stage, 'payer'),
    bearerFor(stage, 'reviewer'),
  ]);
  const origins = [ports.worker, ports.second, ports.third].slice(0, replicas);
  for (const port of origins.slice(1)) {
    cpSync(join(folder, 'data/keys'), join(folder, `${port}/keys`), { recursive: true });
    await serve(stage, `${port}`, port);
  }
  // As behind a balancer, each request goes to the next replica.
  let requestCount = 0;
  const nextPort = () => origins[requestCount++ % replicas];
  const waiting = new Map();
  const { keep, result } = keepingResults();

  async function toEnd(orderId, request) {
    const proposal = await request;
    waiting.delete(orderId);
    return proposal.status === 'executed' ? proposal.result : { status: proposal.status };
  }

  const client = {
    worker,
    sql,
    port: ports.worker,
    bearerFor: (name) => bearerFor(stage, name),
    restart: async (data) => void (client.worker = await serve(stage, data)),
    /** The copy has the same keys and tokens. The server must not be running. */
    copyData: (from, to) => cpSync(join(folder, from), join(folder, to), { recursive: true }),
    async submit(args, bearer = agent) {
      const body = { action: 'pay', args, key: args.orderId };
      const { id, digest, status, message } = await send(nextPort(), `/v1/proposals${WAIT}`, body, bearer);
      if (status !== 'pending') throw new Error(`The proposal is ${status}. ${message}`);
      waiting.set(args.orderId, { path: `/v1/proposals/${id}`, digest });
    },
    approve(orderId) {
      const { path, digest } = waiting.get(orderId);
      return keep(orderId, toEnd(orderId, send(nextPort(), `${path}/approve${WAIT}`, { digest }, reviewer)));
    },
    resume: (orderId) =>
      keep(orderId, toEnd(orderId, send(ports.worker, waiting.get(orderId).path + WAIT, undefined, agent))),
    result,
    /** Ways to make a read that policy allows. Each gives the order. */
    reads: {
      async http(orderId) {
        const body = { action: 'get_order', args: { orderId } };
        return (await send(ports.worker, `/v1/proposals${WAIT}`, body, agent)).result;
      },
      async mcp(orderId) {
        const params = { name: 'get_order', arguments: { orderId } };
        const call = { jsonrpc: '2.0', id: orderId, method: 'tools/call', params };
        const { result } = await send(ports.worker, '/mcp', call, { ...agent, ...MCP_HEADERS });
        return JSON.parse(result.content[0].text);
      },
    },
    async countEventsAndWaiting() {
      const { default: Database } = await import('better-sqlite3');
      const log = new Database(join(folder, 'data/log.db'), { readonly: true });
      const events = log.prepare('SELECT max(position) FROM events').pluck().get();
      log.close();
      return { events, waiting: waiting.size };
    },
  };
  return client;
}
