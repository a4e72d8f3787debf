import type { Bus } from '@countersign/bus';
import { messageOf } from '@countersign/core';
import { sendProblem, type Server } from '@countersign/http';
import { NOT_ACTIVE, type HeldConfiguration } from '@countersign/runtime';
import { describeApi } from './api.ts';

/** The routes that every process serves. They need no token, and so they hold no data. */
export function mountHealth({ app }: Server, configuration: HeldConfiguration, bus: Bus): void {
  let api: object | undefined;
  app.get('/openapi.json', () => (api ??= describeApi()));
  app.get('/healthz', () => ({ status: 'alive' }));
  app.get('/readyz', async (_, reply) => {
    const active = await configuration.active().catch(messageOf);
    if (typeof active === 'string') return sendProblem(reply, { code: 'store_unavailable', message: active });
    if (!active) return sendProblem(reply, { code: 'configuration_inactive', message: NOT_ACTIVE });
    const busFault = await bus.findFault();
    if (busFault) return sendProblem(reply, { code: 'bus_unavailable', message: busFault });
    return { status: 'ready', configuration: active.hash };
  });
}
