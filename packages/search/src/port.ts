import type { Effect, IncidentFilter, Status, Tokens } from '@countersign/core';

export interface AskedPerson {
  readonly name: string;
  readonly roles: readonly string[];
  /** Says which of their earlier votes were revoked. */
  readonly tokens: Pick<Tokens, 'revoked'>;
}

export interface ProposalFilter {
  readonly statuses?: readonly Status[];
  readonly agent?: string;
  readonly action?: string;
  /** A name, or a pattern as in an agent's `targets`. */
  readonly target?: string;
  readonly sinceMs?: number;
  readonly untilMs?: number;
  readonly exceptEffect?: Effect;
  /** Found in the id, names, code, summary, targets or references, in either case. */
  readonly text?: string;
  /** Waiting proposals that could use this person's vote. */
  readonly asking?: AskedPerson;
  /** Waiting proposals that were made under a configuration with another hash than this. */
  readonly waitingUnderOtherThan?: string;
  /** Answers soon from what the index holds. Without this, a search waits until the index holds the whole log. */
  readonly acceptsPartial?: boolean;
}

export interface ProposalQuery extends ProposalFilter {
  /** The default is `newest`. `expiring` is for waiting proposals, soonest first. */
  readonly order?: 'newest' | 'expiring';
  readonly cursor?: string;
  readonly limit: number;
}

export interface Page {
  readonly ids: readonly string[];
  readonly next: string | null;
  /** For a reader that stops early: the cursor that goes on after the id at this index. */
  readonly cursorAfter: (index: number) => string;
  /** False if the index lacks a part of the log, so that matches may be missing. */
  readonly isComplete: boolean;
}

export interface Statistics {
  /** `slot` counts steps from the start of the period. */
  readonly outcomes: readonly { readonly slot: number; readonly status: Status; readonly count: number }[];
  readonly decidedByPolicy: number;
  /** From proposal to a person's approval or rejection, shortest first. */
  readonly decisionTimesMs: readonly number[];
}

/**
 * An index of all proposals, for finding them. No decision rests on it: whoever finds a proposal here loads its stream.
 * Its answers hold every event that was acknowledged before the call, except where a method says otherwise.
 */
export interface Search {
  /** False while the index is filling in history, or cannot keep up with the log. It does not wait. */
  isComplete(): boolean;
  find(query: ProposalQuery): Promise<Page>;
  /** Counts what the index holds now, so that the inbox's navigation never waits for the index or fails with it. */
  count(filter: ProposalFilter): Promise<number>;
  /** Of the writes that were proposed since `sinceMs`, as far as the index holds them. */
  statistics(sinceMs: number, stepMs: number): Promise<Statistics>;
  /** The ids of the writes that may have had an effect which the filter covers, the last to change first. */
  findEffects(filter: IncidentFilter): Promise<string[]>;
}
