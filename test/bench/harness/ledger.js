import { listen, send } from './http.js';

/** The effect, as the peers' steps perform it. */
export const pay = (ports, payment) => send(ports.ledger, '/pay', payment);

/** The target. It takes every payment, repeated or not and whatever the order's state, and counts them. */
export async function startLedger(port) {
  const payments = new Map();
  const cancelled = new Set();
  const ledger = {
    cancelled,
    paymentsFor: (orderId) => payments.get(orderId) ?? 0,
    repeats: 0,
    beforeReply: undefined,
    reports: 0,
  };
  const reportsAnswered = new Promise((resolve) => (ledger.answerReports = resolve));
  const server = await listen(port, {
    /** Hangs until `answerReports` is called. */
    report() {
      ledger.reports++;
      return reportsAnswered;
    },
    orders: (orderId) => ({
      state: cancelled.has(orderId) ? 'cancelled' : 'open',
      payments: ledger.paymentsFor(orderId),
    }),
    async pay({ orderId, amount }) {
      if (payments.has(orderId)) ledger.repeats++;
      payments.set(orderId, ledger.paymentsFor(orderId) + 1);
      await ledger.beforeReply?.();
      return { orderId, amount };
    },
  });
  return Object.assign(ledger, { close: () => server.close().closeAllConnections() });
}
