import { sendProblem, type Server } from '@countersign/http';
import { refuseUnlessMonitor } from './monitors.ts';
import type { Readiness } from './readiness.ts';

const NOT_READY = 'This process is not ready. Send a token that may read /metrics to be told why.';

/** Routes that every process serves. They need no token, and without one they hold no data. */
export function mountHealth(
  { app, gate }: Server,
  readiness: Readiness,
  metricsToken: string | undefined,
): void {
  let api: object | undefined;
  app.get('/openapi.json', async () => (api ??= (await import('./api.ts')).describeApi()));
  app.get('/healthz', () => ({ status: 'alive' }));
  app.get('/readyz', async ({ headers }, reply) => {
    // A cause may name the store's or the brokers' addresses, and the hash shows when the rules change.
    const [answer, isMonitor] = await Promise.all([
      readiness.check(),
      refuseUnlessMonitor(gate, metricsToken, headers.authorization).then(
        (refusal) => !refusal,
        () => false,
      ),
    ]);
    if (answer.ok) return { status: 'ready', ...(isMonitor && { configuration: answer.value.hash }) };
    return sendProblem(reply, isMonitor ? answer.reason : { code: answer.reason.code, message: NOT_READY });
  });
}
