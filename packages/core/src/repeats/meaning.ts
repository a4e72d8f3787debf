import { hasFreedTargets } from '../execution/unknown-causes.ts';
import { operationIdOf } from '../operation/names.ts';
import {
  currentRevisionOf,
  hadNoEffect,
  isFinal,
  type Operation,
  type Proposal,
} from '../operation/proposal.ts';

/** The tools that MCP and the client offer beside an agent's actions. */
export const WAIT_TOOL = 'countersign_wait';
export const AGAIN_TOOL = 'countersign_again';

const PROMPT_WINDOW_MS = 10 * 60_000;
/**
 * If a proposal takes longer than this, its caller has usually stopped listening and may retry much later. It is then
 * remembered for `SLOW_WINDOW_MS`.
 */
const PROMPT_MS = 20_000;
const SLOW_WINDOW_MS = 24 * 3_600_000;

/** What a caller sends in place of a key. */
export type Repeats = {
  /** A conversation or task. Its writes are told apart from those of others, and remembered for good. */
  readonly run?: string;
  /** Names one tool call, which a framework may deliver more than once. */
  readonly call?: string;
  /** No other call of the run has that name, so other arguments under it are an edit. */
  readonly unique?: boolean;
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
 * The proposal with which to answer a repeat of `repeated`. If a revision superseded it, that is still `repeated`,
 * which reports the revision's outcome. If a revision was made after it had ended, the answer is that revision.
 */
export function answererFor(operation: Operation, repeated: Proposal): Proposal {
  const { id } = currentRevisionOf(operation, repeated);
  const revival = operation.find(({ facts }) => facts.revises === id);
  return revival ? answererFor(operation, revival) : repeated;
}

/**
 * `joins_unless_written_since` leaves one test to the caller: if Countersign has written to the target since, the
 * repeat is a new write, as in A, B, A.
 */
type Joining = 'joins' | 'joins_unless_written_since' | 'is_new';

function isRemembered({ proposedAtMs, updatedAtMs }: Proposal, { run, windowMs, nowMs }: Repeat): boolean {
  const usualMs = updatedAtMs - proposedAtMs > PROMPT_MS ? SLOW_WINDOW_MS : PROMPT_WINDOW_MS;
  return run !== undefined || nowMs - updatedAtMs < (windowMs ?? usualMs);
}

/**
 * Decides whether a write without a key joins an identical earlier one. A repeat that could be a retry never runs by
 * itself. The target's state plays no part, since a change there may be the earlier write arriving late.
 */
export function joiningOf(earlier: Proposal, repeat: Repeat): Joining {
  const { id, status } = earlier;
  const isOnPurpose = operationIdOf(repeat.again ?? '') === operationIdOf(id);
  if (isOnPurpose && repeat.shares === 'content' && hasFreedTargets(earlier)) return 'is_new';
  if (repeat.shares === 'call' || !isFinal(status)) return 'joins';
  if (status === 'executed' && repeat.shares === 'key') return 'joins';
  if (!isRemembered(earlier, repeat)) return 'is_new';
  // A plan's own steps are later writes to its targets, so those tell nothing.
  if (earlier.facts.plan && !hadNoEffect(status)) return isOnPurpose ? 'is_new' : 'joins';
  if (status !== 'executed') return status === 'rejected' ? 'joins' : 'is_new';
  return isOnPurpose ? 'is_new' : 'joins_unless_written_since';
}
