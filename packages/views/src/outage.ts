import { StoreUnavailableError } from '@countersign/core';

/** A view is locked, or its disk is full or failing. The log itself may be well. */
export class ViewUnavailableError extends StoreUnavailableError {}

/** For `catch`, where the caller can do without the view. */
export function ignoreViewOutage(error: unknown): undefined {
  if (error instanceof ViewUnavailableError) return undefined;
  throw error;
}
