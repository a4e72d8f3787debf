import { setTimeout as sleep } from 'node:timers/promises';
import { BusUnavailableError } from '@countersign/bus';
import { NewerReleaseError, StoreUnavailableError } from '@countersign/core';
import type { Logger } from '@countersign/process';

/** After this a process that cannot start exits, so that a wrong address does not pass for a slow server. */
const MAX_START_WAIT_MS = 5 * 60_000;
const PAUSE_MS = 1000;

/** Lets a service start before its store or broker does. A refusal, such as a wrong password, ends it at once. */
export async function waitOutOutage<Result>(logger: Logger, open: () => Promise<Result>): Promise<Result> {
  const deadlineMs = performance.now() + MAX_START_WAIT_MS;
  for (;;) {
    try {
      return await open();
    } catch (error) {
      const isOutage = error instanceof StoreUnavailableError || error instanceof BusUnavailableError;
      if (!isOutage || error instanceof NewerReleaseError || performance.now() > deadlineMs) throw error;
      logger.warn({ err: error }, 'Waiting to start.');
      await sleep(PAUSE_MS);
    }
  }
}
