import { unsent } from './answers.ts';
import type { Answer, Send } from './connector.ts';

/** The reason of a departure's signal when its request was stopped before it left. */
export class HeldBack extends Error {
  constructor() {
    super('The request was held back before it left.');
  }
}

export const heldBack = (): Answer => unsent(new HeldBack().message);

/** The moment from which a request may have an effect. Until then it can be held back, and afterwards not. */
export interface Departure {
  /** Aborts when nobody waits for an answer, and before `leave` also when the request is held back. */
  readonly signal: AbortSignal;
  readonly hasLeft: () => boolean;
  readonly isHeldBack: () => boolean;
  /** Call this just before the step that may have an effect. It throws if that step may not be taken. */
  readonly leave: () => void;
}

/** With `leaveWithinMs`, a request that is not ready by then never leaves. */
export async function withDeparture<Result>(
  { signal, holdBack }: Pick<Send, 'signal' | 'holdBack'>,
  work: (departure: Departure) => Promise<Result>,
  leaveWithinMs?: number,
): Promise<Result> {
  const controller = new AbortController();
  let left = false;
  const stopUnlessLeft = (reason: Error) => left || controller.abort(reason);
  const onHoldBack = () => stopUnlessLeft(new HeldBack());
  const onAbort = () => controller.abort(signal.reason);
  const onLate = () => stopUnlessLeft(new Error('The target was not ready in time.'));
  const leaveByMs = performance.now() + (leaveWithinMs ?? Infinity);
  const timer = leaveWithinMs === undefined ? undefined : setTimeout(onLate, leaveWithinMs);
  if (holdBack?.aborted) onHoldBack();
  if (signal.aborted) onAbort();
  holdBack?.addEventListener('abort', onHoldBack);
  signal.addEventListener('abort', onAbort);
  try {
    return await work({
      signal: controller.signal,
      hasLeft: () => left,
      isHeldBack: () => controller.signal.reason instanceof HeldBack,
      leave() {
        // After a pause of the whole process, the timer may not have had its turn yet.
        if (performance.now() > leaveByMs) onLate();
        controller.signal.throwIfAborted();
        left = true;
      },
    });
  } finally {
    clearTimeout(timer);
    holdBack?.removeEventListener('abort', onHoldBack);
    signal.removeEventListener('abort', onAbort);
  }
}
