import { streamOf, type Stream, type StreamKind } from '../log/stream.ts';
import { hadNoEffect, markOfRound, roundOf, type Proposal, type Requirement } from '../operation/proposal.ts';
import type { LedgerBook } from './ledger-assignment.ts';

/** Spending is kept in this many slices of the window, so a ledger's size does not grow with history. */
const SLICES_PER_WINDOW = 60;

export interface Reservation {
  readonly proposalId: string;
  readonly amount: number;
  /** Present if its proposal had gone back to people before it reserved this. */
  readonly round?: number;
}

/** What one group has used of one limit. */
export interface Ledger {
  readonly spent: readonly { readonly sliceEndMs: number; readonly amount: number }[];
  /** Amounts held by proposals that had not been seen to end when the ledger was written. Unlike spending, they never age out. */
  readonly reserved: readonly Reservation[];
}

export interface LimitEvent {
  readonly type: 'LimitReserved';
  readonly data: {
    readonly limit: string;
    readonly proposalId: string;
    /** What a limit that asks would ask. The verifier holds a reservation that has passed it against the votes. */
    readonly budget?: Requirement;
    /** Present if this passed the budget, with the proposal's round. It is public, since old ledgers are erased. */
    readonly overBudgetInRound?: number;
  };
  /** Private, because amounts come from arguments. */
  readonly payload: Ledger;
}

export const LIMITS: StreamKind<Ledger, LimitEvent> = {
  name: 'limit',
  signers: { LimitReserved: ['executor'] },
  initial: { spent: [], reserved: [] },
  lastEventSuffices: true,
  evolve(_, { payload }) {
    if (!payload) throw new Error('its ledger is missing');
    return payload;
  },
};

export const limitStream = (id: string): Stream<Ledger, LimitEvent> => streamOf(LIMITS, id);

export interface LedgerBooksEvent {
  readonly type: 'LedgersAssigned';
  readonly data: { readonly configurationHash: string };
  /** Private, because it quotes the configuration. */
  readonly payload: { readonly books: readonly LedgerBook[] };
}

const BOOKS: StreamKind<readonly LedgerBook[], LedgerBooksEvent> = {
  name: 'ledgers',
  signers: { LedgersAssigned: ['admin', 'approval', 'executor'] },
  initial: [],
  lastEventSuffices: true,
  evolve(_, { payload }) {
    if (!payload) throw new Error('its list of ledgers is missing');
    return payload.books;
  },
};

/** Says which ledgers are whose, so that a limit keeps its spending when it is renamed or edited. */
export const LEDGER_BOOKS = streamOf(BOOKS);

/**
 * Spends the reservations of proposals that took effect. It gives back those of proposals that certainly did not, or
 * that have gone back to people since.
 */
export function settleLedger(
  ledger: Ledger,
  holders: readonly Pick<Proposal, 'id' | 'status' | 'updatedAtMs' | 'askedAgain'>[],
  windowMs: number,
  nowMs: number,
): Ledger {
  const sliceMs = Math.ceil(windowMs / SLICES_PER_WINDOW);
  const spent = new Map(ledger.spent.map(({ sliceEndMs, amount }) => [sliceEndMs, amount]));
  const reserved: Reservation[] = [];
  const holdersById = new Map(holders.map((holder) => [holder.id, holder]));
  for (const reservation of ledger.reserved) {
    const holder = holdersById.get(reservation.proposalId);
    if (holder && roundOf(holder) > (reservation.round ?? 0)) continue;
    if (holder?.status === 'executed') {
      const sliceEndMs = Math.ceil(holder.updatedAtMs / sliceMs) * sliceMs;
      spent.set(sliceEndMs, (spent.get(sliceEndMs) ?? 0) + reservation.amount);
    } else if (!holder || !hadNoEffect(holder.status)) {
      reserved.push(reservation);
    }
  }
  const slices = [...spent].map(([sliceEndMs, amount]) => ({ sliceEndMs, amount }));
  return { spent: slices.filter(({ sliceEndMs }) => sliceEndMs > nowMs - windowMs), reserved };
}

export function fitsLedger({ spent, reserved }: Ledger, amount: number, max: number): boolean {
  const total = [...spent, ...reserved].reduce((sum, entry) => sum + entry.amount, amount);
  // Prices are floats, and 0.1 + 0.2 must fit under 0.3.
  return (Number.isInteger(total) ? total : Number(total.toFixed(9))) <= max;
}

/**
 * Adds several ledgers together. An earlier reservation by the proposal `askingId` is left out, so it is not counted
 * twice.
 */
const joinLedgers = (ledgers: readonly Ledger[], askingId?: string): Ledger => ({
  spent: ledgers.flatMap(({ spent }) => spent),
  reserved: ledgers.flatMap(({ reserved }) => reserved).filter(({ proposalId }) => proposalId !== askingId),
});

/** Some proposals' requests for part of a limit, in their order, with the ledgers that count towards the limit. */
export interface ShareRequest {
  readonly asks: readonly Reservation[];
  readonly limit: { readonly name: string; readonly max: number };
  /** Present if the limit asks once it is used up. */
  readonly budget?: Requirement;
  readonly own: Ledger;
  /** Ledgers of the same group that count too, and that nothing writes any more. */
  readonly inherited: readonly Ledger[];
}

/** Whether all that is asked for fits together. */
export const fitsLimit = ({ asks, limit, own, inherited }: ShareRequest): boolean =>
  fitsLedger(joinLedgers([own, ...inherited, { spent: [], reserved: asks }]), 0, limit.max);

/** Whether settling more reservations could let in something that would now be refused. */
export function dependsOnHolders(request: ShareRequest): boolean {
  const { asks, limit, own, inherited } = request;
  const spentOnly = { ...joinLedgers([own, ...inherited]), reserved: [] };
  return !fitsLimit(request) && asks.some(({ amount }) => fitsLedger(spentOnly, amount, limit.max));
}

export const isReserved = ({ reserved }: Ledger, { proposalId, round = 0 }: Reservation): boolean =>
  reserved.some((held) => held.proposalId === proposalId && (held.round ?? 0) >= round);

export function reserveShares({ asks, limit, budget, own, inherited }: ShareRequest): {
  refusedIds: string[];
  events: LimitEvent[];
} {
  const [refusedIds, events] = [[] as string[], [] as LimitEvent[]];
  for (const ask of asks) {
    const { proposalId, amount, round } = ask;
    const ledger = events.at(-1)?.payload ?? own;
    if (isReserved(ledger, ask)) continue;
    const joined = joinLedgers([ledger, ...inherited], proposalId);
    if (fitsLedger(joined, amount, limit.max)) {
      const isOver = budget?.limit && !fitsLedger(joined, amount, budget.limit.max);
      const others = ledger.reserved.filter((held) => held.proposalId !== proposalId);
      const payload = { ...ledger, reserved: [...others, { proposalId, amount, ...markOfRound(round) }] };
      events.push({
        type: 'LimitReserved',
        data: {
          limit: limit.name,
          proposalId,
          ...(budget && { budget }),
          ...(isOver && { overBudgetInRound: round ?? 0 }),
        },
        payload,
      });
    } else refusedIds.push(proposalId);
  }
  return { refusedIds, events };
}
