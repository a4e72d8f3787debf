import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http2';
import { join } from 'node:path';
import { eventually, send } from '../harness/http.js';
import { pay } from '../harness/ledger.js';
import { HOST } from '../harness/settings.js';
import { withApplication } from '../harness/stage.js';

export const ports = ['node', 'admin', 'ingress'];

const SERVER = join(
  import.meta.dirname,
  `../node_modules/@restatedev/restate-server-linux-${process.arch}/bin/restate-server`,
);

const settingsFor = (ports) => `
  node-name = "bench"
  base-dir = "restate"
  log-filter = "warn"
  disable-telemetry = true
  disable-prometheus = true
  listen-mode = "tcp"
  bind-ip = "${HOST}"
  bind-port = ${ports.node}
  advertised-host = "${HOST}"
  admin = { bind-address = "${HOST}:${ports.admin}", disable-web-ui = true }
  ingress = { bind-address = "${HOST}:${ports.ingress}" }
  log-server = { rocksdb-disable-wal-fsync = false }`;

export async function application({ ports }) {
  // The SDK needs this, and Node 20 lacks it.
  Promise.withResolvers ??= () => {
    let settle;
    const promise = new Promise((resolve, reject) => (settle = { resolve, reject }));
    return { promise, ...settle };
  };
  process.env.RESTATE_LOGGING = 'WARN';
  const { createEndpointHandler, workflow } = await import('@restatedev/restate-sdk');
  const handlers = {
    async run(context, payment) {
      await context.promise('isWaiting').resolve(true);
      return (await context.promise('approval')) && context.run('pay', () => pay(ports, payment));
    },
    isWaiting: async (context) => await context.promise('isWaiting'),
    approve: (context) =>
      context
        .promise('approval')
        .resolve(true)
        .then(() => true),
  };
  // The SDK's own server would listen on every interface.
  const server = createServer(createEndpointHandler({ services: [workflow({ name: 'payment', handlers })] }));
  await once(server.listen(ports.worker, HOST), 'listening');
}

export async function start(stage) {
  const { folder, ports, run } = stage;
  writeFileSync(join(folder, 'restate.toml'), settingsFor(ports));
  run(SERVER, ['--no-logo', '--config-file', 'restate.toml']);
  const call = (orderId, handler, body = {}) => send(ports.ingress, `/payment/${orderId}/${handler}`, body);
  const client = await withApplication(stage, {
    async submit(payment) {
      await call(payment.orderId, 'run/send', payment);
      if (!(await call(payment.orderId, 'isWaiting'))) throw new Error('The workflow did not wait.');
    },
    approve: (orderId) => call(orderId, 'approve'),
    result: (orderId) => send(ports.ingress, `/restate/workflow/payment/${orderId}/attach`),
  });
  await eventually(() => send(ports.admin, '/deployments', { uri: `http://${HOST}:${ports.worker}` }));
  await eventually(async () => (await send(ports.ingress, '/restate/health')).services.includes('payment'));
  return client;
}
