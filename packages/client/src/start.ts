import { randomUUID } from 'node:crypto';
import { CountersignError } from './error.ts';
import { pathOf, sitOut } from './follow.ts';
import { mayPass } from './http.ts';
import type { Transport } from './transport.ts';
import type { Abortable, JsonObject, Proposal, Started } from './types.ts';
import { requireAtLeast } from './waiting.ts';

export type Startable = Pick<Proposal, 'id' | 'digest' | 'successor'>;

export interface StartOptions extends Abortable {
  readonly args?: JsonObject;
  /** If no answer comes, how long to go on trying to report that nothing ran. By default it is one request. */
  readonly waitMs?: number;
}

const LAST_REPORT_TIMEOUT_MS = 2000;
const NEVER_TOLD = {
  error: 'NeverStarted',
  message: 'The answer to its start did not arrive, so it did not run.',
};

/** A retry is told `already_started` if the lease of its own start has ended. */
const mayHideGrant = (error: unknown) =>
  error instanceof CountersignError &&
  (mayPass(error.httpStatus) || ['unreadable_reply', 'already_started'].includes(error.code));

export async function start(
  transport: Transport,
  proposal: Startable,
  { args, signal, waitMs = 0 }: StartOptions = {},
): Promise<Started> {
  const { id, digest } = proposal.successor ?? proposal;
  const deadlineMs = performance.now() + requireAtLeast(0, 'waitMs', waitMs);
  // The claim lets this call's own retries get the answer that was lost, and no other call's.
  const body = { digest, claim: randomUUID(), args };
  const request = {
    method: 'POST',
    path: `${pathOf(id)}/start`,
    body,
    expects: 'leaseUntil',
    signal,
  } as const;
  try {
    return { id, ...(await transport.send<Omit<Started, 'id'>>(request)) };
  } catch (error) {
    if (mayHideGrant(error)) await giveBack(transport, id, body.claim, deadlineMs, signal);
    throw error;
  }
}

/** Reports that nothing ran. The server takes that only if the start went to this claim. */
async function giveBack(
  transport: Transport,
  id: string,
  claim: string,
  deadlineMs: number,
  signal?: AbortSignal,
): Promise<void> {
  const body = { outcome: 'none', result: NEVER_TOLD, claim };
  const request = { method: 'POST', path: `${pathOf(id)}/finish`, body, expects: 'outcome' } as const;
  while (!signal?.aborted) {
    try {
      await transport.send({ ...request, signal });
      return;
    } catch (error) {
      if (!(await sitOut(error, deadlineMs, signal)) && !signal?.aborted) return;
    }
  }
  // Whoever aborts a call does not want to wait, so this last try is brief.
  const brief = AbortSignal.timeout(LAST_REPORT_TIMEOUT_MS);
  await transport.send({ ...request, signal: brief }).catch(() => undefined);
}
