import { once } from 'node:events';
import { createServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createLogger } from '@countersign/process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createClients } from './client.ts';
import { completeOptions } from './options.ts';

/** Its length, the request's correlation id, and then no error, no versions and no throttling. */
const versionsFor = (request) =>
  Buffer.concat([Buffer.of(0, 0, 0, 14), request.subarray(8, 12), Buffer.alloc(10)]);

test('leaving a dead broker again and again puts no warning among the log lines', async () => {
  const broker = createServer((socket) => socket.once('data', (request) => socket.end(versionsFor(request))));
  await once(broker.listen(0, '127.0.0.1'), 'listening');
  const warn = vi.spyOn(process, 'emitWarning');
  onTestFinished(() => warn.mockRestore());
  const brokers = [`127.0.0.1:${broker.address().port}`];
  const admin = (await createClients(completeOptions({ brokers, logger: createLogger('silent') }))).admin();
  await admin.connect();
  await once(broker.close(), 'close');

  for (let count = 0; count < 20; count++) await admin.disconnect().then(nextTurn);
  expect(warn).not.toHaveBeenCalled();
});
