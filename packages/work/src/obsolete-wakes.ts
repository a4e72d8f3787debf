import { nextWorkIn, operationStream } from '@countersign/core';
import type { ServiceContext } from '@countersign/service';
import type { WorkHandler } from './work-queue.ts';

/**
 * Most work is announced twice, by the service that appended its event and by the relay. If memory shows that the
 * operation has moved on to another service since the wake's event, the handler is not called, and so reads nothing.
 */
export function skippingObsoleteWakes(
  { reader, watcher, key }: ServiceContext,
  handle: WorkHandler,
): WorkHandler {
  return async (operationId, revision, ...rest) => {
    const stream = operationStream(operationId);
    await watcher?.streams.whenAppended(stream.name);
    const known = reader.remembered(stream);
    const status =
      (known?.end?.revision ?? -1) >= (revision ?? Infinity) ? known?.state.at(-1)?.status : undefined;
    const isObsolete = status !== undefined && nextWorkIn(status)?.service !== key.signer;
    return isObsolete ? undefined : handle(operationId, revision, ...rest);
  };
}
