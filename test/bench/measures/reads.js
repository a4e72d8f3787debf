// What Countersign adds to a read that policy allows, beside the same read made directly.
import { underLoad } from '../harness/figures.js';
import { send } from '../harness/http.js';
import { IN_FLIGHT, SECONDS } from '../harness/settings.js';

export async function measureReads({ client, ports }) {
  let count = 0;
  async function measure(read) {
    async function call() {
      const order = await read(`order-${++count}`);
      if (order?.state !== 'open') throw new Error(`A read gave ${JSON.stringify(order)}.`);
    }
    const together = await underLoad(call, {
      inFlight: IN_FLIGHT,
      warmUpSeconds: SECONDS / 2,
      seconds: SECONDS / 2,
    });
    const alone = await underLoad(call, { inFlight: 1, warmUpSeconds: SECONDS / 10, seconds: SECONDS / 4 });
    return { perSecond: together.perSecond, medianMs: alone.medianMs };
  }
  const direct = (orderId) => send(ports.ledger, `/orders/${orderId}`);
  const figures = {};
  const directMs = (
    await underLoad(() => direct('warm'), { inFlight: 1, warmUpSeconds: SECONDS / 10, seconds: SECONDS / 10 })
  ).medianMs;
  for (const [way, read] of Object.entries(client.reads)) {
    const { perSecond, medianMs } = await measure(read);
    Object.assign(figures, { [`${way}AddedMs`]: medianMs - directMs, [`${way}PerSecond`]: perSecond });
  }
  return { directMs, ...figures };
}
