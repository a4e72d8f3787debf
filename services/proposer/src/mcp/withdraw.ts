import { setTimeout as sleep } from 'node:timers/promises';
import { currentRevisionOf, StoreUnavailableError } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import type { Exchange } from './exchange.ts';

/** Five minutes in all. The pause is shorter than that of a write which has been put off. */
const MAX_TRIES = 1200;
const PAUSE_MS = 250;

/** Returns false if it should be tried again: the store is down, or the write is executing and may yet be put off. */
async function tryToWithdraw({ proposer }: Exchange, proposalId: string, callId: string): Promise<boolean> {
  try {
    const left = await commandProposal(proposer, proposalId, { type: 'LeaveCall', callId });
    if (!left.ok) return true;
    const { status, calls } = currentRevisionOf(left.value.operation, left.value.proposal);
    return status !== 'executing' || calls?.remaining.length !== 0;
  } catch (error) {
    if (error instanceof StoreUnavailableError) return false;
    throw error;
  }
}

async function keepTrying(exchange: Exchange, proposalId: string, callId: string): Promise<void> {
  for (let tries = 1; tries < MAX_TRIES; tries++) {
    await sleep(PAUSE_MS, undefined, { ref: false });
    if (await tryToWithdraw(exchange, proposalId, callId)) return;
  }
}

/**
 * A model assumes that a call which its client gave up on has failed. So the proposal must not run later, unless
 * another call relies on it. If it has run already, that is no error: a retry joins the write and learns its outcome.
 */
export async function withdraw(exchange: Exchange, proposalId: string, callId: string): Promise<void> {
  if (await tryToWithdraw(exchange, proposalId, callId)) return;
  keepTrying(exchange, proposalId, callId).catch((error: unknown) =>
    exchange.proposer.logger.error({ proposalId, err: error }, 'A cancelled call was not withdrawn.'),
  );
}
