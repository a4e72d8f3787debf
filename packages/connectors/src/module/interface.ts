/**
 * Types for a `module` connection's file. It exports `observe`, `apply` or both, and may export `close`:
 *
 *     export const observe = { ticket: (input: { id: string }) => find(input.id) } satisfies Observers;
 *     export const apply = { closeTicket: (input: { id: string }) => close(input.id) } satisfies Appliers;
 */

export type JsonValue =
  null | boolean | number | string | readonly JsonValue[] | { readonly [key: string]: JsonValue | undefined };

export interface ObserveContext {
  /** The connection's `read` block, or in `apply` its `write` block. */
  readonly credential: Readonly<Record<string, string>>;
  /** The connection's `options`. */
  readonly options: Readonly<Record<string, JsonValue>>;
  /** Aborts when nobody waits for the answer any more. */
  readonly signal: AbortSignal;
  /** Ends the call as `failed`, which promises that it had no effect. The agent reads the message. */
  readonly refuse: (code: string, message: string) => never;
  /** Promises that the call had no effect and may work later, as after a rate limit. It is then tried again. */
  readonly defer: (message: string, retryAfterMs?: number) => never;
}

export interface ApplyContext extends ObserveContext {
  /** The same for every attempt at one operation. Hand it to a target that ignores repeats. */
  readonly key: string;
  /** The approved value of the observation that `if_match` names: null if absent, undefined without one. */
  readonly expected: JsonValue | undefined;
  /** Ends the call as `stale`: the state is not `expected`, and nothing was changed. */
  readonly stale: (message?: string) => never;
}

/** Reads and changes nothing. Returns, or resolves to, plain JSON, with null for absent. */
export type Observer<Input = never> = (input: Input, context: ObserveContext) => unknown;

/** Makes one change. Returns, or resolves to, plain JSON or nothing. If it throws, the outcome is `unknown`. */
export type Applier<Input = never> = (input: Input, context: ApplyContext) => unknown;

/** The `observe` export: what observations, reads and `reconcile` may call. */
export type Observers = Readonly<Record<string, Observer>>;

/** The `apply` export: what writes may call. */
export type Appliers = Readonly<Record<string, Applier>>;
