import { fail, ok, type Result } from '@countersign/core';
import type { Dispatcher } from 'undici';
import { isCertificateRefusal } from '../network.ts';
import { pauseUntilFree, type ReplyRoom } from '../reply-room.ts';

export interface Reply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** The whole body, or why it is missing. */
  readonly body: Result<Buffer, 'too large' | 'cut off'>;
}

export interface NoReply {
  /** False only if not one byte of the request was handed to a socket, or the server refused the handshake. */
  readonly mayHaveBeenSent: boolean;
  readonly error: unknown;
}

interface Bounds {
  readonly signal: AbortSignal;
  /** Holds back a request that has not been sent yet. It does not affect one that has. */
  readonly holdBack?: AbortSignal;
  readonly maxReplyBytes: number;
  readonly room?: ReplyRoom;
  /** A request that has no socket by then is never sent, because another executor may have taken over the write. */
  readonly startWithinMs: number;
}

const HELD_BACK = 'The request was held back before it left.';
const NOT_READY = 'No connection was ready in time.';

/**
 * Sends one request at most once. It uses undici's lowest level because only that tells when a request is
 * about to be written, which separates "certainly not sent" from "unknown" without guessing from error codes.
 */
export function exchange(
  dispatcher: Pick<Dispatcher, 'dispatch'>,
  options: Dispatcher.DispatchOptions,
  { signal, holdBack, maxReplyBytes, room, startWithinMs }: Bounds,
): Promise<Result<Reply, NoReply>> {
  if (signal.aborted)
    return Promise.resolve(fail({ mayHaveBeenSent: false, error: signal.reason as unknown }));
  if (holdBack?.aborted)
    return Promise.resolve(fail({ mayHaveBeenSent: false, error: new Error(HELD_BACK) }));
  return new Promise((resolve) => {
    const startByMs = performance.now() + startWithinMs;
    const chunks: Buffer[] = [];
    let receivedBytes = 0;
    let started: Dispatcher.DispatchController | undefined;
    let head: Omit<Reply, 'body'> | undefined;
    let isSettled = false;

    const settle = (body: Reply['body'], error?: unknown): void => {
      isSettled = true;
      clearTimeout(startTimer);
      signal.removeEventListener('abort', onAbort);
      holdBack?.removeEventListener('abort', onHoldBack);
      const mayHaveBeenSent = started !== undefined && !isCertificateRefusal(error);
      resolve(head ? ok({ body, ...head }) : fail({ mayHaveBeenSent, error }));
    };
    const onAbort = (): void => {
      settle(fail('cut off'), signal.reason);
      started?.abort(new Error('The request was abandoned.'));
    };
    const giveUpUnlessStarted = (reason: string): void => {
      if (!started) settle(fail('cut off'), new Error(reason));
    };
    const onHoldBack = (): void => giveUpUnlessStarted(HELD_BACK);
    const startTimer = setTimeout(giveUpUnlessStarted, startWithinMs, NOT_READY);
    signal.addEventListener('abort', onAbort);
    holdBack?.addEventListener('abort', onHoldBack);

    const handler: Dispatcher.DispatchHandler = {
      onRequestStart(controller) {
        if (started) controller.abort(new Error('The connection broke, and a request is never sent twice.'));
        // The clock is read too, because a process that was paused may get here before its timer fires.
        else if (isSettled || performance.now() > startByMs) controller.abort(new Error(NOT_READY));
        else started = controller;
      },
      onResponseStart(_controller, status, headers) {
        if (status >= 200) head = { status, headers };
      },
      onResponseData(controller, chunk) {
        receivedBytes += chunk.length;
        if (receivedBytes <= maxReplyBytes) {
          chunks.push(chunk);
          pauseUntilFree(controller, room, receivedBytes);
          return;
        }
        settle(fail('too large'));
        controller.abort(new Error('The reply is too large.'));
      },
      onResponseEnd: () => settle(ok(Buffer.concat(chunks.splice(0)))),
      onResponseError: (_controller, error) => settle(fail('cut off'), error),
    };
    try {
      dispatcher.dispatch(options, handler);
    } catch (error) {
      settle(fail('cut off'), error);
    }
  });
}
