// Temporal runs workflow code in a bundle of its own.
import { condition, defineQuery, defineSignal, proxyActivities, setHandler } from '@temporalio/workflow';

const { pay } = proxyActivities({ startToCloseTimeout: '10s' });

export async function payOnceApproved(payment) {
  let isWaiting = true;
  setHandler(defineQuery('isWaiting'), () => isWaiting);
  setHandler(defineSignal('approve'), () => void (isWaiting = false));
  await condition(() => !isWaiting);
  return pay(payment);
}
