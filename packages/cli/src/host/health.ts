import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@countersign/bus';
import { messageOf } from '@countersign/core';
import { sendProblem, type Server } from '@countersign/http';
import { NOT_ACTIVE, type HeldConfiguration } from '@countersign/runtime';

/** A silent store would otherwise hold a probe for as long as all its retries take. */
const PROBE_TIMEOUT_MS = 3000;

/** The routes that every process serves. They need no token, and so they hold no data. */
export function mountHealth({ app }: Server, configuration: HeldConfiguration, bus: Bus): void {
  let api: object | undefined;
  app.get('/openapi.json', async () => (api ??= (await import('./api.ts')).describeApi()));
  app.get('/healthz', () => ({ status: 'alive' }));
  app.get('/readyz', async (_, reply) => {
    const active = await Promise.race([
      configuration.active().catch(messageOf),
      sleep(PROBE_TIMEOUT_MS, 'The event store does not answer.', { ref: false }),
    ]);
    if (typeof active === 'string') return sendProblem(reply, { code: 'store_unavailable', message: active });
    if (!active) return sendProblem(reply, { code: 'configuration_inactive', message: NOT_ACTIVE });
    const busFault = await bus.findFault();
    if (busFault) return sendProblem(reply, { code: 'bus_unavailable', message: busFault });
    return { status: 'ready', configuration: active.hash };
  });
}
