import type { Countersign, ProposeOptions, WaitOptions } from './client.ts';
import { CountersignError, NotRunError } from './error.ts';
import { currentStatus, DEFAULT_WAIT_MS } from './follow.ts';
import { isObject, requirePlainJson } from './json.ts';
import { perform, warn, type Performer } from './perform.ts';
import { proposeWithin } from './propose-within.ts';
import type { JsonObject, Proposal } from './types.ts';
import { requireAtLeast } from './waiting.ts';

export interface GateOptions<Args> {
  /** Names the operation. Without a key, an identical call is taken for a retry of the earlier one. */
  readonly key?: (args: Args) => string | number;
  /** How long a call waits for a person. By default 15 minutes. */
  readonly waitMs?: number;
  /** True for an error which proves that nothing happened. Any other makes the outcome `unknown`. */
  readonly noEffect?: (error: unknown) => boolean;
  /** Whether the result goes on record. By default it does. */
  readonly keepResult?: boolean;
  /** Called with the proposal when it waits for a person. */
  readonly onPending?: (proposal: Proposal) => unknown;
}

export type Gated<Args, Result> = (args: Args, options?: ProposeOptions & WaitOptions) => Promise<Result>;

const performers = new WeakMap<object, Performer>();

export function performerOf(gated: Gated<never, unknown>): Performer {
  const performer = performers.get(gated);
  if (!performer) throw new TypeError(`${gated.name || 'A function'} is not gated. Wrap it with \`gate\`.`);
  return performer;
}

/** What a call gives when it did not run the function itself. */
function recordedResult(action: string, proposal: Proposal, { replayed, note }: Proposal): unknown {
  const { id, message, code } = proposal.successor ?? proposal;
  const { outcome, final, result } = proposal;
  const [subject, status] = [`Proposal ${id} of ${action}`, currentStatus(proposal)];
  if (outcome === 'unknown')
    throw new NotRunError(
      'unknown',
      `${subject} was started by another call, and may have taken effect.`,
      proposal,
    );
  if (!final)
    throw new NotRunError('waiting', `${subject} is still ${status}. Call again to go on waiting.`, proposal);
  if (outcome === 'none') {
    const reasons = [message ?? code, isObject(result) && result.message].filter(
      (it) => typeof it === 'string',
    );
    const text = [`${subject} ended as ${status}, with no effect.`, ...reasons].join(' ');
    throw new NotRunError('refused', text, proposal);
  }
  if (result === undefined)
    throw new NotRunError('done', `${subject} is done, but its result is not on record.`, proposal);
  if (replayed && note !== undefined) warn(`${action}: ${note}`);
  return result;
}

/** An error of this library's would tell the caller that the function did not run, although it did. */
function errorOfRun(action: string, proposal: Proposal, cause: unknown): unknown {
  const isOurs = cause instanceof NotRunError || cause instanceof CountersignError;
  if (!isOurs || proposal.outcome !== 'unknown') return cause;
  const { id } = proposal.successor ?? proposal;
  const message = `Proposal ${id} of ${action} ran in part, and may have taken effect. A call inside it threw a ${cause.name}.`;
  return new NotRunError('unknown', message, proposal, { cause });
}

/** Any other number may stand for many ids, as NaN does, so the server is left to refuse it. */
const keyOf = (named?: string | number) =>
  Number.isSafeInteger(named) ? String(named) : (named as string | undefined);

/** Wraps a function, so that each call is proposed, and runs once it is approved, with the approved arguments. */
export function gate<Actions extends object, Args, Result>(
  typed: Countersign<Actions>,
  action: keyof NoInfer<Actions> & string,
  existing: (args: Args) => Result,
  {
    key,
    waitMs: usualWaitMs = DEFAULT_WAIT_MS,
    noEffect,
    keepResult,
    onPending,
  }: GateOptions<NoInfer<Args>> = {},
): Gated<Args, Awaited<Result>> {
  if (typeof action !== 'string' || typeof existing !== 'function')
    throw new TypeError("`gate` takes a client, an action's name and a function, in that order.");
  if (existing.length > 1)
    throw new TypeError(
      'A gated function takes one object. Wrap it, as in `({ id, cents }) => refund(id, cents)`.',
    );
  if (Object.prototype.toString.call(existing).endsWith('GeneratorFunction]'))
    throw new TypeError('A generator cannot be gated, since its return would not mean that it is done.');
  if (performers.has(existing)) throw new TypeError(`The function of ${action} is gated already.`);
  // The server checks the arguments against the action's schema.
  const client = typed as unknown as Countersign;
  const performer: Performer = { action, perform: (args) => existing(args as Args), noEffect, keepResult };

  const gated = async (args: Args, options: ProposeOptions & WaitOptions = {}) => {
    const waitMs = requireAtLeast(0, 'waitMs', options.waitMs ?? usualWaitMs);
    const given = (args ?? {}) as JsonObject;
    // The function gets what was approved, so a Date or a Map would reach it as something else.
    requirePlainJson(given, 'args');
    const named = { ...options, waitMs, key: options.key ?? keyOf(key?.(args)) };
    const { first, leftMs } = await proposeWithin(client, action, given, named);
    if (currentStatus(first) === 'pending') await onPending?.(first.successor ?? first);
    const { proposal, ran } = await perform(client, performer, first, {
      waitMs: leftMs,
      signal: options.signal,
    });
    if (ran?.status === 'rejected') throw errorOfRun(action, proposal, ran.reason);
    return ran ? ran.value : recordedResult(action, proposal, first);
  };
  performers.set(gated, performer);
  return gated as Gated<Args, Awaited<Result>>;
}
