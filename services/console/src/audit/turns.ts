import { fail, ok, type Result } from '@countersign/core';
import type { ConsoleContext } from '../context.ts';

/** Each audit reads the whole log, and approving must not wait behind many of them. */
const MAX_AUDITS_AT_ONCE = 4;

const running = new WeakMap<ConsoleContext, Set<object>>();

/** The turn also ends when the caller hangs up, even if the work never began. */
export function takeTurn(context: ConsoleContext, signal: AbortSignal): Result<{ readonly end: () => void }> {
  const turns = running.get(context) ?? new Set();
  running.set(context, turns);
  if (turns.size >= MAX_AUDITS_AT_ONCE) {
    return fail({
      code: 'overloaded',
      message: `${MAX_AUDITS_AT_ONCE} audits are running here. Try again when one has ended.`,
    });
  }
  const turn = { end: () => void turns.delete(turn) };
  if (!signal.aborted) turns.add(turn);
  signal.addEventListener('abort', turn.end);
  return ok(turn);
}
