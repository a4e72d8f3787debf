import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../harness/http.js';
import { pay } from '../harness/ledger.js';
import { HOST } from '../harness/settings.js';
import { withApplication } from '../harness/stage.js';

export const ports = ['grpc'];

const taskQueue = 'payments';
const bundleIn = (folder) => join(folder, 'workflow.js');
let bundled;

/** Production bundles its workflows ahead of time, so that is not counted in the start. */
export async function prepare({ folder }) {
  await import('@temporalio/client');
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const workflowsPath = join(import.meta.dirname, 'temporal-workflow.js');
  bundled ??= await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
  writeFileSync(bundleIn(folder), bundled.code);
}

export async function application({ folder, ports }) {
  const { NativeConnection, Worker } = await import('@temporalio/worker');
  const worker = await Worker.create({
    taskQueue,
    connection: await eventually(() => NativeConnection.connect({ address: `${HOST}:${ports.grpc}` })),
    workflowBundle: { codePath: bundleIn(folder) },
    activities: { pay: (payment) => pay(ports, payment) },
  });
  void worker.run();
}

function startServer({ ports, run, variant }) {
  const settings = ['frontend.enableServerVersionCheck=false'];
  // This server has one shard, and a shard looks for tasks only 20 times a second.
  if (variant === 'tuned') settings.push('history.transferProcessorMaxPollRPS=1000');
  const args = [
    ...[
      'server',
      'start-dev',
      '--headless',
      '--ip',
      HOST,
      '--port',
      ports.grpc,
      '--db-filename',
      'temporal.db',
    ],
    ...['journal_mode=WAL', 'synchronous=FULL'].flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...settings.flatMap((setting) => ['--dynamic-config-value', setting]),
  ];
  run(process.env.TEMPORAL_BIN, args, { variables: { TEMPORAL_VERSION_CHECK_DISABLED: '1' } });
}

export async function start(stage) {
  startServer(stage);
  const client = await withApplication(stage, {});
  const { Client, Connection } = await import('@temporalio/client');
  const connection = await Connection.connect({ address: `${HOST}:${stage.ports.grpc}` });
  const { workflow } = new Client({ connection });
  return Object.assign(client, {
    async submit(payment) {
      const started = await workflow.start('payOnceApproved', {
        taskQueue,
        workflowId: payment.orderId,
        args: [payment],
      });
      if (!(await started.query('isWaiting'))) throw new Error('The workflow did not wait.');
    },
    approve: (orderId) => workflow.getHandle(orderId).signal('approve'),
    result: (orderId) => workflow.getHandle(orderId).result(),
    close: () => connection.close(),
  });
}
