import { streamOf, type Stream, type StreamKind } from '../log/stream.ts';
import { isFinal, type Status } from '../operation/proposal.ts';

export interface Holder {
  readonly proposalId: string;
  readonly conditional: boolean;
  /** It does not hold the target yet, and waits for its turn. */
  readonly waits?: true;
}

/** Each event restates the waiters, so any beyond these wait in the target's overflow. */
const MAX_WAITERS = 100;

/** Those that wait come first, in their order. The latest holder comes last, after any that were still `unknown`. */
export type Holders = readonly Holder[];

export interface HoldEvent {
  readonly type: 'TargetTaken';
  readonly data: { readonly holders: Holders };
}

export const HOLDS: StreamKind<Holders, HoldEvent> = {
  name: 'target',
  // A restore takes targets for the writes that it puts in doubt.
  signers: { TargetTaken: ['executor', 'admin'] },
  initial: [],
  lastEventSuffices: true,
  evolve: (_, event) => event.data.holders,
};

export const holdStream = (targetKey: string): Stream<Holders, HoldEvent> => streamOf(HOLDS, targetKey);

export type HoldResult = { readonly events: readonly HoldEvent[] } & (
  | { readonly outcome: 'taken' }
  /** `holder` is the one whose end is awaited next. */
  | { readonly outcome: 'busy' | 'unresolved'; readonly holder: string }
  /** Busy, and with no room for one more waiter. */
  | { readonly outcome: 'full'; readonly holder: string }
);

const recording = (holders: readonly Holder[]): HoldEvent[] => [
  {
    type: 'TargetTaken',
    data: {
      holders: holders.map(({ proposalId, conditional, waits }) => ({
        proposalId,
        conditional,
        ...(waits && { waits }),
      })),
    },
  },
];

/**
 * A target is free once its holder has ended. No lease frees it, since the write may still arrive. Writes that
 * find it busy take their turns in order, or an older value could be the one that stays.
 */
export function takeTarget(
  holders: readonly (Holder & { readonly status: Status })[],
  taker: Holder,
): HoldResult {
  if (holders.at(-1)?.proposalId === taker.proposalId) return { outcome: 'taken', events: [] };
  const open = holders.filter(({ status }) => !isFinal(status));
  const waiters = open.filter(({ waits, status }) => waits && status !== 'unknown');
  const place = waiters.findIndex(({ proposalId }) => proposalId === taker.proposalId);
  const holding = open.filter(
    (holder) => !waiters.includes(holder) && holder.proposalId !== taker.proposalId,
  );

  const unknownHolder = holding.find(
    ({ status, conditional }) => status === 'unknown' && !(conditional && taker.conditional),
  );
  if (unknownHolder) return { outcome: 'unresolved', holder: unknownHolder.proposalId, events: [] };
  const ahead =
    (place < 0 ? waiters : waiters.slice(0, place)).at(-1) ??
    holding.find(({ status }) => status !== 'unknown');
  if (!ahead) {
    const behind = waiters.filter(({ proposalId }) => proposalId !== taker.proposalId);
    return { outcome: 'taken', events: recording([...behind, ...holding, taker]) };
  }
  if (place < 0 && waiters.length >= MAX_WAITERS)
    return { outcome: 'full', holder: ahead.proposalId, events: [] };
  const waiter = { proposalId: taker.proposalId, conditional: false, waits: true } as const;
  const others = holders.filter((holder) => !holder.waits || holder.status === 'unknown');
  return {
    outcome: 'busy',
    holder: ahead.proposalId,
    events: place < 0 ? recording([...waiters, waiter, ...others]) : [],
  };
}

/** A write that may have run since a backup holds its target, whoever else does. */
export function holdAfterRestore(holders: Holders, proposalId: string): HoldEvent[] {
  if (holders.some((holder) => holder.proposalId === proposalId)) return [];
  return [{ type: 'TargetTaken', data: { holders: [...holders, { proposalId, conditional: false }] } }];
}

type OverflowEvent =
  | { readonly type: 'WriteQueued'; readonly data: { readonly queuedId: string } }
  /** The first `count` have got a place among the waiters, or need none any more. */
  | { readonly type: 'WritesDequeued'; readonly data: { readonly count: number } };

/** The proposals that wait for a place among a target's waiters, in the order in which they came. */
export const OVERFLOWS: StreamKind<readonly string[], OverflowEvent> = {
  name: 'overflow',
  signers: { WriteQueued: ['executor'], WritesDequeued: ['executor'] },
  initial: [],
  evolve: (queued, { type, data }) =>
    type === 'WriteQueued' ? [...queued, data.queuedId] : queued.slice(data.count),
};

export const overflowStream = (targetKey: string): Stream<readonly string[], OverflowEvent> =>
  streamOf(OVERFLOWS, targetKey);

export const joinOverflow = (queued: readonly string[], queuedId: string): OverflowEvent[] =>
  queued.includes(queuedId) ? [] : [{ type: 'WriteQueued', data: { queuedId } }];

/** Drops the first `servedCount`, which need no place any more. A newcomer queues only behind those that remain. */
export function advanceOverflow(
  queued: readonly string[],
  servedCount: number,
  newcomerId: string,
): OverflowEvent[] {
  const events: OverflowEvent[] =
    servedCount > 0 ? [{ type: 'WritesDequeued', data: { count: servedCount } }] : [];
  return servedCount < queued.length ? [...events, ...joinOverflow(queued, newcomerId)] : events;
}
