import type {
  Decider,
  Effect,
  Electorate,
  IncidentFilter,
  Period,
  SparedVotes,
  Status,
} from '@countersign/core';

/** The electorate says which of the votes so far still count. */
export interface AskedPerson extends Electorate {
  readonly name: string;
  readonly roles: readonly string[];
}

export interface ProposalFilter {
  readonly statuses?: readonly Status[];
  /** Goes by the status that people are shown, by which a running plan is `unknown` while one of its steps is. */
  readonly asShown?: true;
  readonly agent?: string;
  /** This and the targets also find a plan by any of its steps. */
  readonly action?: string;
  /** A name, or a pattern as in an agent's `targets`. */
  readonly target?: string;
  /** Words that follow each other in a target's name, such as `1172` in `order/1172`. */
  readonly inTarget?: string;
  /** Someone who voted on, edited, rejected, withdrew or resolved it: their name, or its part before the `@`. */
  readonly person?: string;
  readonly sinceMs?: number;
  readonly untilMs?: number;
  readonly decider?: Decider;
  readonly decidedSinceMs?: number;
  readonly exceptEffect?: Effect;
  readonly exceptSteps?: true;
  /** Words that must all be among the names, code, summary, targets or references, in any order. Or an id. */
  readonly text?: string;
  /** Waiting proposals that could use this person's vote. */
  readonly asking?: AskedPerson;
  /** Proposals that have a target in common with a write whose outcome is unknown. */
  readonly besideUnknown?: true;
  readonly exceptIds?: readonly string[];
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

/** Reads are left out: there are many, nobody is asked about them, and they would drown the rest. */
export interface Statistics {
  /** Of what was proposed in the period, with a plan in the place of its steps. `slot` counts steps from its start. */
  readonly outcomes: readonly { readonly slot: number; readonly status: Status; readonly count: number }[];
  /** This and the times are of what was decided in the period, whenever it was proposed. */
  readonly decidedByPolicy: number;
  /** From proposal to a person's decision, shortest first. */
  readonly decisionTimesMs: readonly number[];
  /** By the writes that were proposed in the period. */
  readonly votesSpared: SparedVotes;
}

export interface Named {
  readonly agent: string;
  readonly action: string | null;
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
  /** Each pair of an agent and an action that the index holds now, whether or not they are still configured. */
  names(): Promise<Named[]>;
  /** As far as the index holds the period. */
  statistics(period: Period): Promise<Statistics>;
  /**
   * The ids of the writes that may have had an effect which the filter covers, the last to change first. A plan is among
   * them only if a restore left it unknown, since the log may then lack its steps.
   */
  findEffects(filter: IncidentFilter): Promise<string[]>;
}
