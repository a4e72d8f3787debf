import {
  dependsOnHolders,
  fitsLimit,
  isReserved,
  limitStream,
  parseDurationMs,
  reserveShares,
  roundOf,
  settleLedger,
} from '@countersign/core';
import type { Ledger, Requirement, Reservation, ShareRequest } from '@countersign/core';
import type { Limit } from '@countersign/config';
import { loadBystander, type Journal } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';

/** Each reservation looks at more holders than it adds, so those that have ended do not pile up. */
const HOLDERS_CHECKED_PER_RESERVATION = 4;
const MAX_BATCH_SIZE = 32;

/** One group's part of one limit. */
export interface Account {
  readonly limit: Limit;
  /** Present if the limit asks once it is used up. */
  readonly budget?: Requirement;
  readonly streamId: string;
  /** Ledgers of the same group that count too, and that nothing writes any more. */
  readonly inheritedIds: readonly string[];
}

type Context = Pick<ServiceContext, 'reader' | 'journal' | 'world'>;

async function settle(
  { reader, world }: Context,
  ledger: Ledger,
  { window }: Limit,
  holderCount: number,
): Promise<Ledger> {
  const checked = ledger.reserved.slice(0, holderCount);
  const holderOf = async ({ proposalId: id }: Reservation) => {
    const { proposal, setAsideAtMs } = await loadBystander(reader, id);
    // A damaged one keeps its reservation. Once it is set aside that counts as spent, and so leaves with the window.
    return setAsideAtMs === undefined
      ? proposal
      : ({ id, status: 'executed', updatedAtMs: setAsideAtMs } as const);
  };
  const holders = (await Promise.all(checked.map(holderOf))).filter((holder) => holder !== undefined);
  // Those that are still open go to the back, so that every holder gets its turn.
  const reserved = [...ledger.reserved.slice(holderCount), ...checked];
  return settleLedger({ ...ledger, reserved }, holders, parseDurationMs(window), world.nowMs());
}

/** A reservation counts in full until it is settled. So all holders are loaded only if that may change an answer. */
async function requestFor(
  context: Context,
  { limit, budget, inheritedIds }: Account,
  recorded: Ledger,
  asks: readonly Reservation[],
  holderCount: number,
): Promise<ShareRequest> {
  const inherited = await Promise.all(inheritedIds.map((id) => context.reader.load(limitStream(id))));
  const settled = async (ownCount: number, inheritedCount: number) => ({
    asks,
    limit,
    budget,
    own: await settle(context, recorded, limit, ownCount),
    inherited: await Promise.all(inherited.map((ledger) => settle(context, ledger, limit, inheritedCount))),
  });
  const request = await settled(holderCount, 0);
  return dependsOnHolders(request) ? settled(Infinity, Infinity) : request;
}

/** For a proposal that is not recorded yet, so that no reservation is its own. */
export async function hasRoomFor(context: Context, account: Account, amount: number): Promise<boolean> {
  const recorded = await context.reader.load(limitStream(account.streamId));
  return fitsLimit(await requestFor(context, account, recorded, [{ proposalId: '', amount }], 0));
}

async function gatherBatch(
  context: Context,
  account: Account,
  recorded: Ledger,
  batch: readonly Reservation[],
) {
  const needsShare = async (ask: Reservation) => {
    if (isReserved(recorded, ask)) return false;
    const { proposal, isDamaged = false } = await loadBystander(context.reader, ask.proposalId);
    // Another executor may have run it already, and then its share is among the spent.
    return isDamaged || (proposal?.status === 'approved' && roundOf(proposal) === (ask.round ?? 0));
  };
  const needs = await Promise.all(batch.map(needsShare));
  const asks = batch.filter((_, place) => needs[place]);
  return requestFor(context, account, recorded, asks, asks.length * HOLDERS_CHECKED_PER_RESERVATION);
}

interface Batch {
  readonly asks: Reservation[];
  readonly refusedIds: Promise<readonly string[]>;
}

/** For each account, the batch that still waits for its turn at the ledger. */
const waitingBatches = new WeakMap<Journal, Map<string, Batch>>();

/**
 * Reserves a share, once, and says whether it fits. Reservations that come while the ledger is being written share the
 * next append, so a busy limit costs few commits, and executors seldom race for it.
 */
export async function reserve(context: Context, account: Account, ask: Reservation): Promise<boolean> {
  const { journal } = context;
  const waiting = waitingBatches.get(journal) ?? new Map<string, Batch>();
  waitingBatches.set(journal, waiting);
  const key = JSON.stringify(account);
  let batch = waiting.get(key);
  if (batch && batch.asks.length < MAX_BATCH_SIZE) batch.asks.push(ask);
  else {
    const asks = [ask];
    const commit = async () => {
      if (waiting.get(key)?.asks === asks) waiting.delete(key);
      const gather = (recorded: Ledger) => gatherBatch(context, account, recorded, asks);
      return (await journal.recordWith(limitStream(account.streamId), gather, reserveShares)).decided
        .refusedIds;
    };
    // The turn may be free, and the batch must be listed before it closes.
    batch = {
      asks,
      refusedIds: journal.turns.take(`reserving ${account.streamId}`, () => Promise.resolve().then(commit)),
    };
    waiting.set(key, batch);
  }
  return !(await batch.refusedIds).includes(ask.proposalId);
}
