export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [name: string]: Json | undefined;
}

/** Arguments by action, where `countersign types` has not narrowed them. */
export type AnyActions = Record<string, JsonObject>;

export type Outcome = 'none' | 'done' | 'unknown';

export type PerformedBy = 'executor' | 'person' | 'agent';

export interface Change {
  readonly path: string;
  readonly before?: Json;
  readonly after?: Json;
}

/** A proposal as its agent sees it. Branch on `final` and `outcome`, since more statuses may come. */
export interface Proposal<Action extends string = string> {
  readonly id: string;
  readonly status: string;
  readonly final: boolean;
  /** `none` is "nothing so far" until the proposal is final. */
  readonly outcome: Outcome;
  readonly code?: string;
  readonly message?: string;
  readonly digest: string;
  readonly agent: string;
  readonly action: Action | null;
  readonly performedBy?: PerformedBy;
  readonly target: string | null;
  readonly targets: readonly string[];
  readonly args: JsonObject | null;
  readonly key?: string;
  readonly proposedAt: string;
  readonly updatedAt: string;
  readonly expiresAt?: string;
  readonly result?: Json;
  /** The platform's own id for what was done. */
  readonly reference?: string;
  readonly replayed?: boolean;
  /** For a repeat without a key: that nothing new was run, and how to ask for a second write. */
  readonly note?: string;
  readonly revises?: string;
  readonly erased?: 'result' | 'all';
  readonly supersededBy?: string;
  /** What replaced a superseded proposal. `final`, `outcome` and `result` are then the successor's. */
  readonly successor?: Proposal<Action>;
  readonly changes?: readonly Change[];
  /** This and the next three come only where the action exposes them. */
  readonly summary?: string;
  readonly observed?: JsonObject;
  readonly request?: JsonObject;
  readonly drift?: readonly Change[];
}

export interface ActionDescription {
  readonly name: string;
  /** The name to give a model, where model APIs would refuse `name`. */
  readonly tool?: string;
  readonly description: string;
  readonly effect: 'read' | 'reversible' | 'irreversible';
  /** A JSON Schema. */
  readonly args: JsonObject;
  /** Phrases that say this effect has happened. */
  readonly claims: readonly string[];
  /** It derives its key, so no write of it can be asked for twice. */
  readonly once?: true;
  readonly performedBy?: PerformedBy;
}

/** Leave to perform one proposal, once. */
export interface Started {
  /** The revision that was started, which is the one to finish. */
  readonly id: string;
  /** An idempotency key to pass on to the target. */
  readonly key: string;
  /** What was approved. After a reviewer's edit, this is not what was proposed. */
  readonly args: JsonObject;
  readonly leaseUntil: string;
}

export interface Report {
  /** `none` means that it certainly had no effect. */
  readonly outcome: Outcome;
  readonly result?: Json;
}

/** What prompted a proposal. Reviewers see it as the agent's claim. */
export interface Source {
  readonly reference: string;
  readonly evidence?: Json;
}

/** Takes the place of a key: an identical write is then taken for a retry of the earlier one. */
export interface Repeats {
  /** A conversation or task. Only writes of the same run are repeats, however much later they come. */
  readonly run?: string;
  /** Names one tool call, however often a framework delivers it. */
  readonly call?: string;
  /** The id of an executed write, to ask for a second one on purpose. */
  readonly again?: string;
}

export interface ProposalRequest {
  readonly action: string;
  readonly args: unknown;
  readonly key?: string;
  readonly repeats?: Repeats;
  readonly source?: Source;
  readonly expectedVersion?: string | number;
  readonly revises?: string;
}

export interface HandoffRequest<Action extends string = string> {
  /** A duration such as `15m`, or seconds. */
  readonly ttl: string | number;
  readonly actions?: readonly Action[];
  readonly targets?: readonly string[];
  readonly context?: JsonObject;
  readonly onBehalfOf?: string;
  /** Also mint a token that confirms for that person, or gets them a link. Keep it from the agent. */
  readonly requesterToken?: boolean;
}

export interface Handoff {
  readonly id: string;
  readonly token: string;
  readonly expiresAt: string;
  readonly requesterToken?: string;
}

export interface ConfirmationLink {
  /** Whoever has it can answer as the customer. Keep it from the agent. */
  readonly url: string;
  readonly expiresAt?: string;
}

export interface Abortable {
  readonly signal?: AbortSignal;
}

/** What a topic may say of a proposal without a seal. */
export type PublicProposal = Pick<Proposal, 'id' | 'status' | 'final' | 'outcome' | 'code' | 'replayed'>;

/** One call of the HTTP API, whatever carries it. */
export interface ApiCall extends Abortable {
  readonly method: 'GET' | 'POST';
  readonly path: string;
  readonly body?: object;
  /** How long the server may hold its reply. */
  readonly holdMs?: number;
  /** The proposal's key, for errors. */
  readonly key?: string;
  /** Without one, an intake calls with its own authority. */
  readonly token?: string;
}

/** A way to reach Countersign other than HTTP. */
export interface Intake {
  submit(request: ProposalRequest, options?: Abortable): Promise<PublicProposal>;
  /** Present if it can carry every call, so that no HTTP is needed. */
  readonly send?: <Reply>(call: ApiCall) => Promise<Reply>;
}
