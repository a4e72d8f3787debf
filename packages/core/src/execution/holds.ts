import {
  isSnapshotTaken,
  streamOf,
  type SnapshotTaken,
  type Stream,
  type StreamKind,
} from '../log/stream.ts';
import { isFinal, markOfRound, type Denial, type Status } from '../operation/proposal.ts';

export interface Holder {
  readonly proposalId: string;
  readonly conditional: boolean;
  /** It does not hold the target yet, and waits for its turn. */
  readonly waits?: true;
  /** Present if its proposal had gone back to people before it came here. */
  readonly round?: number;
}

/**
 * Each event lists all the waiters, so their number is bounded. Further writes wait in the target's overflow stream.
 */
const MAX_WAITERS = 100;

/**
 * The waiters come first, in the order of their turns. Then come earlier holders that were still `unknown`, and last
 * the latest holder.
 */
export type Holders = readonly Holder[];

export interface HoldEvent {
  readonly type: 'TargetTaken';
  readonly data: { readonly holders: Holders };
}

export const HOLDS: StreamKind<Holders, HoldEvent> = {
  name: 'target',
  // A restore takes the targets of the writes that it marks `unknown`.
  signers: { TargetTaken: ['executor', 'admin'] },
  initial: [],
  lastEventSuffices: true,
  evolve: (_, event) => event.data.holders,
};

export const holdStream = (targetKey: string): Stream<Holders, HoldEvent> => streamOf(HOLDS, targetKey);

export type HoldResult = { readonly events: readonly HoldEvent[] } & (
  | { readonly outcome: 'taken' }
  /** `holder` is the proposal that must end before this one can go on. */
  | { readonly outcome: 'busy' | 'unresolved'; readonly holder: string }
  /** Busy, and with no room for one more waiter. */
  | { readonly outcome: 'full'; readonly holder: string }
);

const eventsListing = (holders: readonly Holder[]): HoldEvent[] => [
  {
    type: 'TargetTaken',
    data: {
      holders: holders.map(({ proposalId, conditional, waits, round }) => ({
        proposalId,
        conditional,
        ...(waits && { waits }),
        ...markOfRound(round),
      })),
    },
  },
];

type HolderWithStatus = Holder & { readonly status: Status };

export const TARGET_UNRESOLVED: Denial = {
  code: 'target_unresolved',
  message: 'An earlier write to this target has an unknown outcome. Propose again once that is resolved.',
};

/** The holder whose unknown outcome bars a write. If both are conditional, the target lets only one of them through. */
export const unresolvedHolderOf = (
  holders: readonly HolderWithStatus[],
  write: Pick<Holder, 'conditional'>,
): Holder | undefined =>
  holders.find(({ status, conditional }) => status === 'unknown' && !(conditional && write.conditional));

/**
 * Tries to take the hold on a target. The target is free only once its holder has ended: the end of a lease does not
 * free it, since that write may still arrive. Writes that find it busy take their turns in order, or an older value
 * could overwrite a newer one.
 */
export function takeTarget(holders: readonly HolderWithStatus[], taker: Holder): HoldResult {
  const latest = holders.at(-1);
  if (latest?.proposalId === taker.proposalId && latest.round === taker.round)
    return { outcome: 'taken', events: [] };
  const open = holders.filter(({ status }) => !isFinal(status));
  const waiters = open.filter(({ waits, status }) => waits && status !== 'unknown');
  const place = waiters.findIndex(({ proposalId }) => proposalId === taker.proposalId);
  const holding = open.filter(
    (holder) => !waiters.includes(holder) && holder.proposalId !== taker.proposalId,
  );

  const unknownHolder = unresolvedHolderOf(holding, taker);
  if (unknownHolder) return { outcome: 'unresolved', holder: unknownHolder.proposalId, events: [] };
  const ahead =
    (place < 0 ? waiters : waiters.slice(0, place)).at(-1) ??
    holding.find(({ status }) => status !== 'unknown');
  if (!ahead) {
    const behind = waiters.filter(({ proposalId }) => proposalId !== taker.proposalId);
    return { outcome: 'taken', events: eventsListing([...behind, ...holding, taker]) };
  }
  if (place < 0 && waiters.length >= MAX_WAITERS)
    return { outcome: 'full', holder: ahead.proposalId, events: [] };
  const waiter = { ...taker, conditional: false, waits: true } as const;
  const others = holders.filter((holder) => !holder.waits || holder.status === 'unknown');
  return {
    outcome: 'busy',
    holder: ahead.proposalId,
    events: place < 0 ? eventsListing([...waiters, waiter, ...others]) : [],
  };
}

/**
 * The status that a holder whose stream is damaged counts with. It may have had an effect, so it keeps the target until
 * an operator sets it aside. One that still waited cannot have started, unless a restore has hidden its start.
 */
export const statusOfDamagedHolder = (
  { waits }: Holder,
  { isSetAside, wasRestored }: { readonly isSetAside: boolean; readonly wasRestored: boolean },
): Status => (isSetAside || (waits && !wasRestored) ? 'failed' : 'unknown');

/** After a restore, a write that may have run since the backup takes its target even if another write holds it. */
export function holdAfterRestore(holders: Holders, proposalId: string): HoldEvent[] {
  if (holders.some((holder) => holder.proposalId === proposalId)) return [];
  return [{ type: 'TargetTaken', data: { holders: [...holders, { proposalId, conditional: false }] } }];
}

/** A longer queue gets its snapshot once it has drained this far. */
const MAX_QUEUED_IN_SNAPSHOT = 1000;
/** Roughly the bytes of a proposal's id in memory. */
const ID_SIZE = 60;

type OverflowEvent =
  | { readonly type: 'WriteQueued'; readonly data: { readonly queuedId: string } }
  /** The first `count` proposals have got a place among the waiters, or no longer need one. */
  | { readonly type: 'WritesDequeued'; readonly data: { readonly count: number } }
  | SnapshotTaken<{ readonly queuedIds: readonly string[] }>;

/** The proposals that wait for a place among a target's waiters, in the order in which they came. */
export const OVERFLOWS: StreamKind<readonly string[], OverflowEvent> = {
  name: 'overflow',
  signers: { WriteQueued: ['executor'], WritesDequeued: ['executor'], SnapshotTaken: ['executor'] },
  initial: [],
  snapshots: {
    isOne: isSnapshotTaken,
    take: (queuedIds) =>
      queuedIds.length > MAX_QUEUED_IN_SNAPSHOT ? undefined : { type: 'SnapshotTaken', data: { queuedIds } },
  },
  sizeOf: (queued) => queued.length * ID_SIZE,
  evolve(queued, { type, data }) {
    if (type === 'SnapshotTaken') return data.queuedIds;
    return type === 'WriteQueued' ? [...queued, data.queuedId] : queued.slice(data.count);
  },
};

export const overflowStream = (targetKey: string): Stream<readonly string[], OverflowEvent> =>
  streamOf(OVERFLOWS, targetKey);

export const joinOverflow = (queued: readonly string[], queuedId: string): OverflowEvent[] =>
  queued.includes(queuedId) ? [] : [{ type: 'WriteQueued', data: { queuedId } }];

/**
 * Removes the first `servedCount` proposals, which no longer need a place. The newcomer joins the overflow only if
 * others are still in it.
 */
export function advanceOverflow(
  queued: readonly string[],
  servedCount: number,
  newcomerId: string,
): OverflowEvent[] {
  const events: OverflowEvent[] =
    servedCount > 0 ? [{ type: 'WritesDequeued', data: { count: servedCount } }] : [];
  return servedCount < queued.length ? [...events, ...joinOverflow(queued, newcomerId)] : events;
}
