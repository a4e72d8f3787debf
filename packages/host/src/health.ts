import { sendProblem, type Server } from '@countersign/http';
import { refuseUnlessMonitor } from './monitors.ts';
import type { Readiness } from './readiness.ts';

const NOT_READY = 'This process is not ready. Send a token that may read /metrics to be told why.';

/**
 * Routes that every process serves. They need no token, and without one they hold no data. Stops, votes and reads need
 * no broker, so a process that serves the API stays in its balancer without one, and says that it is degraded.
 */
export function mountHealth(
  { app, gate }: Server,
  readiness: Readiness,
  metricsToken: string | undefined,
  servesApi: boolean,
): void {
  let api: object | undefined;
  app.get('/openapi.json', async () => (api ??= (await import('./api.ts')).describeApi()));
  app.get('/healthz', () => ({ status: 'alive' }));
  app.get('/readyz', async ({ headers }, reply) => {
    // A cause may name the store's or the brokers' addresses, and the hash shows when the rules change.
    const [answer, busFault, isMonitor] = await Promise.all([
      servesApi ? readiness.checkWithoutBus() : readiness.check(),
      servesApi ? readiness.recentBusFault() : undefined,
      refuseUnlessMonitor(gate, metricsToken, headers.authorization).then(
        (refusal) => !refusal,
        () => false,
      ),
    ]);
    if (!answer.ok)
      return sendProblem(reply, isMonitor ? answer.reason : { code: answer.reason.code, message: NOT_READY });
    const state = busFault ? { status: 'degraded', code: busFault.code } : { status: 'ready' };
    return { ...state, ...(isMonitor && { configuration: answer.value.hash, detail: busFault?.message }) };
  });
}
