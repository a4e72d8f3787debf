import { listen, send } from '../harness/http.js';
import { pay } from '../harness/ledger.js';
import { startPostgres } from '../harness/postgres.js';
import { HOST } from '../harness/settings.js';
import { withApplication } from '../harness/stage.js';

export const ports = ['postgres'];

const APPROVAL_WAIT_SECONDS = 3600;

export async function application({ ports }) {
  const { DBOS } = await import('@dbos-inc/dbos-sdk');
  async function payOnceApproved(payment) {
    await DBOS.setEvent('isWaiting', true);
    const isApproved = await DBOS.recv('approval', APPROVAL_WAIT_SECONDS);
    return isApproved && DBOS.runStep(() => pay(ports, payment), { name: 'pay' });
  }
  const workflow = DBOS.registerWorkflow(payOnceApproved);
  const systemDatabaseUrl = `postgresql://postgres@${HOST}:${ports.postgres}/payments?sslmode=disable`;
  DBOS.setConfig({
    name: 'payments',
    systemDatabaseUrl,
    logLevel: 'warn',
    enableOTLP: false,
    tracingEnabled: false,
  });
  await DBOS.launch();

  // A handle that is looked up by id polls once a second, which would be unfair to DBOS.
  const started = new Map();
  await listen(ports.worker, {
    async submit(payment) {
      const workflowID = payment.orderId;
      started.set(workflowID, await DBOS.startWorkflow(workflow, { workflowID })(payment));
      if (!(await DBOS.getEvent(workflowID, 'isWaiting'))) throw new Error('The workflow did not wait.');
    },
    approve: ({ orderId }) => DBOS.send(orderId, true, 'approval'),
    result: ({ orderId }) =>
      (started.get(orderId) ?? DBOS.retrieveWorkflow(orderId))
        .getResult()
        .finally(() => started.delete(orderId)),
  });
}

export async function start(stage) {
  await startPostgres(stage);
  const about = (path) => (orderId) => send(stage.ports.worker, path, { orderId });
  return withApplication(stage, {
    submit: (payment) => send(stage.ports.worker, '/submit', payment),
    approve: about('/approve'),
    result: about('/result'),
  });
}
