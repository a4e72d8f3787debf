import { setTimeout as sleep } from 'node:timers/promises';
import { endProcess } from '../harness/processes.js';
import { REPEATS } from '../harness/settings.js';

const DOUBLE_APPROVALS = 20;
const LATE_PAYMENT_WAIT_MS = 1000;

async function cancelWhileWaiting({ client, ledger, submit }) {
  const orderId = await submit();
  ledger.cancelled.add(orderId);
  await client.approve(orderId);
  return { orderId, result: await client.result(orderId) };
}

async function approveTwiceAtOnce({ client, submit }) {
  const orderId = await submit();
  await Promise.allSettled([client.approve(orderId), client.approve(orderId)]);
  return { orderId, result: await client.result(orderId) };
}

/** The ledger has counted the payment, and its answer reaches nobody. */
async function killWhilePaying({ client, ledger, submit }) {
  const orderId = await submit();
  const killed = new Promise((resolve) => {
    ledger.beforeReply = async () => {
      ledger.beforeReply = undefined;
      resolve(await endProcess(client.worker, 'SIGKILL'));
    };
  });
  await Promise.allSettled([client.approve(orderId), killed]);
  await client.restart();
  await client.resume?.(orderId);
  return { orderId, result: await client.result(orderId) };
}

/** For each situation, how many trials led to how many payments, and to what result. */
export async function measureBehaviour(stage) {
  const figures = {};
  const situations = [
    [cancelWhileWaiting, 1],
    [approveTwiceAtOnce, DOUBLE_APPROVALS],
    [killWhilePaying, REPEATS],
  ];
  for (const [situation, count] of situations) {
    const trials = [];
    while (trials.length < count) trials.push(await situation(stage));
    await sleep(LATE_PAYMENT_WAIT_MS);
    const tally = (figures[situation.name] = {});
    for (const { orderId, result } of trials) {
      const label = `paid ${stage.ledger.paymentsFor(orderId)}, ${result?.orderId ? 'succeeded' : result?.status}`;
      tally[label] = (tally[label] ?? 0) + 1;
    }
  }
  return figures;
}
