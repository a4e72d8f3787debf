import { operationIdOf } from '../operation/names.ts';
import { currentRevisionOf, isFinal, type Operation, type Proposal } from '../operation/proposal.ts';

/** The tools that MCP and the client offer beside an agent's actions. */
export const WAIT_TOOL = 'countersign_wait';
export const AGAIN_TOOL = 'countersign_again';

const PROMPT_WINDOW_MS = 10 * 60_000;
/** A caller has usually stopped listening by then, and may learn of the ending only much later. */
const PROMPT_MS = 20_000;
const SLOW_WINDOW_MS = 24 * 3_600_000;

/** What a caller sends in place of a key. */
export type Repeats = {
  /** A conversation or task. Its writes are told apart from those of others, and remembered for good. */
  readonly run?: string;
  /** Names one tool call, which a framework may deliver more than once. */
  readonly call?: string;
  /** The executed write of which a second is wanted on purpose. */
  readonly again?: string;
};

export interface Repeat extends Repeats {
  /** What it shares with the earlier write: the very call, a key that the action derives, or only its content. */
  readonly shares: 'call' | 'key' | 'content';
  /** `gateway.join_window`, if that is set. */
  readonly windowMs: number | undefined;
  readonly nowMs: number;
}

/**
 * The proposal that a repeat of this one is told of. A revision that superseded it answers through it. One that
 * was made after it had ended does not, so the repeat gets that revision itself.
 */
export function answererFor(operation: Operation, repeated: Proposal): Proposal {
  const { id } = currentRevisionOf(operation, repeated);
  const revival = operation.find(({ facts }) => facts.revises === id);
  return revival ? answererFor(operation, revival) : repeated;
}

/** A later write to the target through Countersign ends the doubt, which the earlier proposal alone cannot show. */
type Joining = 'joins' | 'joins_unless_written_since' | 'is_new';

function isRemembered({ proposedAtMs, updatedAtMs }: Proposal, { run, windowMs, nowMs }: Repeat): boolean {
  const usualMs = updatedAtMs - proposedAtMs > PROMPT_MS ? SLOW_WINDOW_MS : PROMPT_WINDOW_MS;
  return run !== undefined || nowMs - updatedAtMs < (windowMs ?? usualMs);
}

/**
 * What a write means that repeats an earlier one without a key of the caller's. It never runs by itself where it
 * could be a retry. What the target shows plays no part, since a change there may be the write itself, late.
 */
export function joiningOf(earlier: Proposal, repeat: Repeat): Joining {
  const { id, status } = earlier;
  if (repeat.shares === 'call' || !isFinal(status)) return 'joins';
  if (status === 'executed' && repeat.shares === 'key') return 'joins';
  if (!isRemembered(earlier, repeat)) return 'is_new';
  if (status !== 'executed') return status === 'rejected' ? 'joins' : 'is_new';
  return operationIdOf(repeat.again ?? '') === operationIdOf(id) ? 'is_new' : 'joins_unless_written_since';
}
