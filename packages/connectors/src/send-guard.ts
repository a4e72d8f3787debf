import { notSent } from './answers.ts';
import type { Answer, Send } from './connector.ts';

/** The abort reason of a guard's signal when the request was held back before it was sent. */
export class HeldBackError extends Error {
  constructor() {
    super('The request was held back before it left.');
  }
}

export const answerToHoldBack = (): Answer => notSent(new HeldBackError().message);

/**
 * Marks the moment from which a request may have an effect. Before it, a stop can hold the request back. After it,
 * the request is left to finish.
 */
export interface SendGuard {
  /** Aborts when the caller stops waiting. Before `beginSending`, it also aborts when the request is held back. */
  readonly signal: AbortSignal;
  readonly hasBegunSending: () => boolean;
  readonly isHeldBack: () => boolean;
  /** Call this just before the step that may have an effect. It throws if that step may not be taken. */
  readonly beginSending: () => void;
}

/** Runs `work` with a guard. With `sendWithinMs`, a request that is not ready by then is never sent. */
export async function withSendGuard<Value>(
  { signal, holdBack }: Pick<Send, 'signal' | 'holdBack'>,
  work: (guard: SendGuard) => Promise<Value>,
  sendWithinMs?: number,
): Promise<Value> {
  const controller = new AbortController();
  let isSending = false;
  const abortUnlessSending = (reason: Error) => isSending || controller.abort(reason);
  const onHoldBack = () => abortUnlessSending(new HeldBackError());
  const onAbort = () => controller.abort(signal.reason);
  const onLate = () => abortUnlessSending(new Error('The target was not ready in time.'));
  const sendByMs = performance.now() + (sendWithinMs ?? Infinity);
  const timer = sendWithinMs === undefined ? undefined : setTimeout(onLate, sendWithinMs);
  if (holdBack?.aborted) onHoldBack();
  if (signal.aborted) onAbort();
  holdBack?.addEventListener('abort', onHoldBack);
  signal.addEventListener('abort', onAbort);
  try {
    return await work({
      signal: controller.signal,
      hasBegunSending: () => isSending,
      isHeldBack: () => controller.signal.reason instanceof HeldBackError,
      beginSending() {
        // After a pause of the whole process, the timer may not have had its turn yet.
        if (performance.now() > sendByMs) onLate();
        controller.signal.throwIfAborted();
        isSending = true;
      },
    });
  } finally {
    clearTimeout(timer);
    holdBack?.removeEventListener('abort', onHoldBack);
    signal.removeEventListener('abort', onAbort);
  }
}
