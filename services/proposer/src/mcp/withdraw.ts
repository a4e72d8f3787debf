import { setTimeout as sleep } from 'node:timers/promises';
import { currentRevisionOf, findProposal, isWaiting, operationStream } from '@countersign/core';
import type { Operation } from '@countersign/core';
import { commandProposal, type Found } from '@countersign/runtime';
import { StoreUnavailableError } from '@countersign/store';
import type { Exchange } from './exchange.ts';

/** Five minutes in all. The pause is shorter than that of a write which has been put off. */
const MAX_TRIES = 1200;
const PAUSE_MS = 250;

/** Says whether there is nothing more to do. A write that is executing may yet give its start back. */
async function tryToWithdraw(
  { proposer, principal }: Exchange,
  { operationId, proposal }: Found,
): Promise<boolean> {
  const currentIn = (operation: Operation) =>
    currentRevisionOf(operation, findProposal(operation, proposal.id) ?? proposal);
  try {
    const { id, status } = currentIn(await proposer.reader.load(operationStream(operationId)));
    if (!isWaiting(status)) return status !== 'executing';
    return (
      'proposal' in (await commandProposal(proposer, id, { type: 'CancelProposal', by: principal.name }))
    );
  } catch (error) {
    if (error instanceof StoreUnavailableError) return false;
    throw error;
  }
}

async function keepTrying(exchange: Exchange, found: Found): Promise<void> {
  for (let tries = 1; tries < MAX_TRIES; tries++) {
    await sleep(PAUSE_MS, undefined, { ref: false });
    if (await tryToWithdraw(exchange, found)) return;
  }
}

/**
 * The model believes that a call which its client gave up on has failed, so it must not run after all. Too late is
 * no error: a retry then joins the write, and learns of it.
 */
export async function withdraw(exchange: Exchange, found: Found): Promise<void> {
  if (await tryToWithdraw(exchange, found)) return;
  keepTrying(exchange, found).catch((error: unknown) =>
    exchange.proposer.logger.error(
      { proposalId: found.proposal.id, err: error },
      'A cancelled call was not withdrawn.',
    ),
  );
}
