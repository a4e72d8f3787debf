import { fail, invalidRequest, ok, type Result } from '@countersign/core';

/**
 * What a call that goes on in another request carries there, as `requestState`. It is not signed, since it allows
 * nothing: the caller must be able to see the proposal, and could then wait for it or cancel it by its id anyway.
 */
export interface Round {
  /** How many requests of this call came before. */
  readonly count: number;
  readonly proposalId: string;
  /** Set if the call can withdraw from the proposal. The call that made the proposal has the proposal's id. */
  readonly callId: string | undefined;
}

const STATE = /^([1-9]\d?) ([\w.-]{1,200})(?: ([\w.-]{1,200}))?$/;

export const stateOf = ({ count, proposalId, callId }: Round): string =>
  [count, proposalId, ...(callId === undefined ? [] : [callId])].join(' ');

/** Gives nothing for a call's first request. */
export function roundIn(state: string | undefined): Result<Round | undefined> {
  if (state === undefined) return ok(undefined);
  const [, count, proposalId, callId] = STATE.exec(state) ?? [];
  return proposalId === undefined
    ? fail(invalidRequest('`requestState` is not one that Countersign gave. Nothing was proposed.'))
    : ok({ count: Number(count), proposalId, callId });
}
