import { outcomeOf } from '../operation/phase.ts';
import type { Proposal } from '../operation/proposal.ts';
import { foldName, matchesPattern } from '../targets/target.ts';
import { handoffsOf } from './tasks.ts';

/** A stop covers the writes that match every field given. An empty scope is everything. */
export interface StopScope {
  readonly agent?: string;
  /** The id of a handoff. It covers those that were handed down from it too. */
  readonly task?: string;
  readonly action?: string;
  readonly connection?: string;
  /** A pattern, as in an agent's `targets`. */
  readonly target?: string;
  /** `target` is one name, although it holds a `*`. */
  readonly exact?: true;
}

/** The fields of a scope that hold a configured name. */
export const NAMED_FIELDS = ['agent', 'action', 'connection'] as const;

/** A scope that covers exactly one target. An agent may have chosen the name, so a `*` in it is not a wildcard. */
export const scopeOfOneTarget = (target: string): StopScope =>
  target.includes('*') ? { target, exact: true } : { target };

export interface Write {
  /** Null for an undo. An operator asks for that, so stopping an agent does not hold back its repair. */
  readonly agent: string | null;
  readonly handoffs: readonly string[];
  readonly action: string | null;
  readonly connection: string | null;
  readonly targets: readonly string[];
}

export function writeOf(proposal: Proposal): Write {
  const { facts, details } = proposal;
  return {
    agent: facts.undoes === null || facts.undoneFor ? facts.agent : null,
    handoffs: handoffsOf(proposal),
    action: facts.action,
    connection: facts.connection,
    targets: details?.review.targets ?? [],
  };
}

export function stopCovers(
  { agent, task, action, connection, target, exact }: StopScope,
  write: Write,
): boolean {
  return (
    (agent === undefined || agent === write.agent) &&
    (task === undefined || write.handoffs.includes(task)) &&
    (action === undefined || action === write.action) &&
    (connection === undefined || connection === write.connection) &&
    (target === undefined ||
      write.targets.some((name) =>
        exact ? foldName(name) === foldName(target) : matchesPattern(target, name),
      ))
  );
}

/**
 * Whether the write has started and not ended. A write that a restore marked `unknown` before any start is not in
 * flight.
 */
export const isInFlight = ({ status, execution }: Proposal): boolean =>
  execution !== undefined && outcomeOf(status) === 'unknown';
