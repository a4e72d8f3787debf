import { isRefusal } from '@countersign/core';
import { sendProblem, type Server } from '@countersign/http';
import type { Readiness } from './readiness.ts';

/** Routes that every process serves. They need no token, and so they hold no data. */
export function mountHealth({ app }: Server, readiness: Readiness): void {
  let api: object | undefined;
  app.get('/openapi.json', async () => (api ??= (await import('./api.ts')).describeApi()));
  app.get('/healthz', () => ({ status: 'alive' }));
  app.get('/readyz', async (_, reply) => {
    const answer = await readiness.check();
    return isRefusal(answer) ? sendProblem(reply, answer) : answer;
  });
}
