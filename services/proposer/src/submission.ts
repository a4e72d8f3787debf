import type { Configuration } from '@countersign/config';
import type { Call } from '@countersign/rules';
import { sameJson } from '@countersign/core';
import type { Caller, JsonObject, PartialReview, Repeats, Requirement, Source } from '@countersign/core';
import type { LoadedProposal } from '@countersign/log';

/** A request for a proposal, however it arrived. */
export interface Submission {
  readonly configuration: Configuration;
  readonly caller: Caller;
  readonly tokenIds: readonly string[];
  readonly action: string;
  readonly args: JsonObject;
  /** `args` as they arrived, once those have been normalised. */
  readonly sentArgs?: JsonObject;
  /** Of what the agent sent. */
  readonly weight?: number;
  readonly key?: string | null;
  /** Has no effect beside a key or `revises`. */
  readonly repeats?: Repeats;
  readonly source?: Source | null;
  readonly expectedVersion?: string | null;
  readonly revises?: string;
  readonly traceparent?: string;
  /**
   * The call waits for the outcome and may give up, as over MCP. Until it is answered, its caller knows of no
   * proposal.
   */
  readonly isHeld?: boolean;
  /** It is refused if the proposal that it revises has ended. */
  readonly mustSupersede?: boolean;
  /** A person was shown what it would do, so the proposal that it revises must not have moved since it was read. */
  readonly wasPreviewed?: boolean;
  readonly editors?: readonly string[];
  readonly keptRequirements?: readonly Requirement[];
  readonly undoes?: string | null;
  /** `args` holds a plan's steps, and `action` names no action. */
  readonly isPlan?: true;
  readonly step?: PartialReview['step'];
  /** The plan whose failure has led to this undo. */
  readonly undoneFor?: string;
  /** Names the operation outright, in place of any key. Never taken from a caller. */
  readonly operationId?: string;
}

export interface Submitted extends LoadedProposal {
  readonly replayed: boolean;
  /** It is replayed to the very call that made it, which is no repeat of a write. */
  readonly isResumed?: boolean;
}

/** The submission with the arguments that `checkCall` gave, and the original ones as `sentArgs` if they differ. */
export function normalised(sent: Submission, { args }: Call): Submission {
  return args === sent.args || sameJson(args, sent.args) ? sent : { ...sent, args, sentArgs: sent.args };
}
