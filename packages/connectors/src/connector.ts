import type { Answer, HttpFacts, Json, JsonObject } from '@countersign/core';
import type { Renderer } from '@countersign/expressions';
import type { z } from 'zod';
import type { ReplyRoom } from './reply-room.ts';

/** Where a step stands in an action, which decides the credential it runs with and what it may do. */
export type StepUse = 'observe' | 'read' | 'write' | 'reconcile';

export type CredentialUse = 'read' | 'write';

/** A fault in configuration. `path` starts inside the step or connection, and `message` includes the fix. */
export interface ConfigFault {
  readonly path: readonly (string | number)[];
  readonly message: string;
}

/** What one look-up of a target found. */
export interface Observation {
  /** `null` means absent. */
  readonly value: Json;
  /**
   * The target's own version of this state, such as an ETag. Reviewers do not see it, and the digest does not
   * cover it.
   */
  readonly tag?: string;
  readonly http?: HttpFacts;
  /**
   * Why `value` does not look like the state that was asked for: a 202, or an error inside a success. The
   * look-up then fails, unless the step's own conditions say what the reply means.
   */
  readonly problem?: string;
  /** Asking again would meet the same `problem`, as after a 400. An outage or a rate limit may pass. */
  readonly isProblemLasting?: boolean;
  /**
   * The data that `reconcile` should search, if `value` only wraps it. `false` means that the reply proves neither
   * that the write happened nor that it did not.
   */
  readonly searched?: Json;
  /** The paths in `value`, written as in `bind`, of lists that the target says are incomplete. */
  readonly partial?: readonly string[];
  /** The numbers that `value` holds as strings, because JavaScript would round them. */
  readonly longNumbers?: readonly {
    readonly name: string;
    readonly digits: string;
    readonly isAlsoText: boolean;
  }[];
}

/** An observation that was just made, with `value` already cut down to `bind`. */
export interface BoundObservation extends Observation {
  readonly connection: string;
  readonly request: JsonObject;
  readonly bind: readonly string[] | undefined;
}

export interface PrepareContext {
  readonly use: StepUse;
  readonly render: Renderer;
  /** The action's observations by name: one entry each, one per item under `each`, none if skipped. */
  readonly observations: Readonly<Record<string, readonly BoundObservation[]>>;
}

export interface Prepared<Request = JsonObject> {
  /** The literal request, with its address and without credentials. People see it and the digest covers it. */
  readonly request: Request;
  /** What the target is to check as it writes. It is stored with the start and reused by a resend. */
  readonly precondition?: Json;
  /** The target itself refuses the write if the state has changed. */
  readonly conditional?: boolean;
  /** The target ignores a repeat of one key for this long. */
  readonly idempotentForMs?: number;
  /** Names that lead to something else, such as symlinks. Scopes and holds then apply to the real name too. */
  readonly aliases?: readonly { readonly name: string; readonly real: string }[];
}

export interface Call<Credential = JsonObject> {
  /** Whose call this is. Agents take turns on a connection that limits its calls. */
  readonly agent?: string;
  /** The connection's `read` block, or for a write its `write` block, with `${NAME}` filled in. */
  readonly credential: Credential | undefined;
  /** For a write this aborts long after the time-out, so that a late answer can still be recorded. */
  readonly signal: AbortSignal;
  /** A connector takes room here before it parses a reply. It must not stop receiving the answer to a write. */
  readonly room?: ReplyRoom;
}

export interface Send<Credential = JsonObject> extends Call<Credential> {
  readonly writes: boolean;
  /** The operation's idempotency key, as the target may see it. */
  readonly key: string;
  readonly precondition: Json | undefined;
  /** The step says that the target ignores a repeat of `key`. */
  readonly idempotent?: boolean;
  /**
   * Aborts when the write may no longer be sent, for example because a stop was set. A write that is still waiting
   * for a socket, a session, a lock or a process must then never be sent, and is answered at once as `deferred`. A
   * write that has been sent is left to finish.
   */
  readonly holdBack?: AbortSignal;
}

export type { Answer };

/** What a connector's own records say of a write. `never` promises that it did not and cannot happen. */
export type Finding =
  { readonly outcome: 'done'; readonly result: Json } | { readonly outcome: 'never' | 'unknown' };

/**
 * One open connection. `prepare` throws `InputError` when the arguments cannot make a safe request, and the agent
 * reads that message. Any other error from `prepare` or `observe` denies the proposal, and only people read its
 * message. Such an error counts as an outage unless it is a `LastingError`. If `apply` throws for a write, the
 * outcome is `unknown`. The caller removes credentials from everything that a connector returns.
 */
export interface Connector<Step = JsonObject, Request = JsonObject, Credential = JsonObject> {
  prepare(
    step: Step,
    context: PrepareContext & Call<Credential>,
  ): Prepared<Request> | Promise<Prepared<Request>>;
  observe(request: Request, call: Call<Credential>): Promise<Observation>;
  apply(request: Request, send: Send<Credential>): Promise<Answer>;
  /** Settles a write whose answer was lost, for an action that has no `reconcile`. It causes no effect. */
  confirm?(request: Request, send: Send<Credential>): Promise<Finding>;
  close(): Promise<void>;
}

/** What the process does for a connection that gets tokens while it runs. */
export interface Keeper {
  /** The same for all who know the secrets that this one is told. */
  readonly id: string;
  /** The connection's name. */
  readonly connection: string;
  /** Where this service's logins are stored. */
  readonly loginsFolder: string;
  /** From now on, this secret is removed from whatever a connector returns. */
  conceal(secret: string, use: CredentialUse): void;
  /** A token must not be sent before this resolves. Every process then removes it, also after a restart. */
  share(token: string, use: CredentialUse): Promise<void>;
  /** The target has answered a token with 401, and the next request will carry another. */
  onTokenRefused(): void;
}

export interface OpenContext {
  /** The connection's name. Those who open it under one name may share what it starts. */
  readonly name?: string;
  /** Requests are to be written as the first release wrote them, to be compared with one that it recorded. */
  readonly asFirstRelease?: boolean;
  readonly keeper: Keeper;
  /** The configuration file's folder, which relative paths start from. */
  readonly folder: string;
  readonly timeoutMs: number;
  /** What `readCode` returned when the configuration was loaded. */
  readonly code: string | undefined;
  /** The settings with `${NAME}` left in. A request is shown and recorded in these terms. */
  readonly written: JsonObject;
}

/** How a connection's address appears in its requests. */
export interface Addressing<Step = JsonObject, Request = JsonObject> {
  /** The settings that requests show with their `${NAME}` filled in. Only an origin may be shown so. */
  readonly shownSettings: readonly string[];
  /** Whether this step, on the connection as it is now, leads where a recorded request went. */
  leadsTo(request: Request, step: Step): boolean;
}

/** How a connector's steps name files. In a target of such an action, `a/../b` is `b`, as it is on a disk. */
interface PathUse {
  /** The keys of a step that hold a path, or a list of paths. */
  readonly keys: readonly string[];
  /** The slash at the end of a path is sent as it is, because `dir/` is not `dir` to programs such as `rsync`. */
  readonly keepsFinalSlash?: true;
}

/** For a connector whose credentials are more than secrets that are passed on as they are. */
export interface AccessRules<Settings = JsonObject, Credential = JsonObject> {
  /** The parts of a credential that may be secret. */
  secretPartsOf(credential: Credential): JsonObject;
  usesTokens(credential: Credential): boolean;
  /** Finds keys that contradict each other or could have no effect. `${NAME}` may be filled in or not. */
  validate(settings: Settings, credentials: Partial<Record<CredentialUse, Credential>>): ConfigFault[];
  /** Throws `UnusableFileError` unless the authorities and the certificate can be used. */
  checkFiles(settings: Settings, credential: Credential | undefined, folder: string): void;
}

/** A kind of connection. Every service loads this part, so it imports no driver: `open` does that. */
export interface ConnectorType<
  Settings = JsonObject,
  Step = JsonObject,
  Request = JsonObject,
  Credential = JsonObject,
> {
  /** Keys of a connection besides `type`, `environment`, `timeout`, `read` and `write`. Strings may hold `${NAME}`. */
  readonly settings: z.ZodObject & z.ZodType<Settings>;
  /** The shape of `read` and `write`. */
  readonly credential: z.ZodType<Credential>;
  /** Keys of `observe`, `apply` and `reconcile` steps, besides those that all connectors share. Strings are templates. */
  readonly step: z.ZodObject & z.ZodType<Step>;
  /** Finds what the schema cannot, such as a write where only reading is allowed. */
  validateStep(
    step: Step,
    place: { use: StepUse; settings: Settings; observations: readonly string[] },
  ): ConfigFault[];
  readonly access?: AccessRules<Settings, Credential>;
  /** Present if steps name files on a disk. Such a connector follows symlinks, and reports them as `aliases`. */
  readonly paths?: PathUse;
  /** Present if writes draw on a pool. The executor then starts only as many as the pool has room for. */
  readonly concurrentWrites?: number;
  /** The `timeout` of a connection that gives none, if 10 seconds would be too short. */
  readonly defaultTimeout?: string;
  /** A result is an MCP tool result already, so the gateway passes it to the agent as it came. */
  readonly givesToolResults?: true;
  /** User code that the hash of an action's definition must cover. Reading it does not run it. */
  readCode?(settings: Settings, folder: string): Promise<string>;
  /** Optional. Without it, an action whose definition has changed is assumed to lead somewhere else. */
  addressing?(settings: Settings, written: JsonObject): Addressing<Step, Request>;
  /** `settings` has `${NAME}` filled in. */
  open(settings: Settings, context: OpenContext): Promise<Connector<Step, Request, Credential>>;
}
