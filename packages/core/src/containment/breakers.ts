import { streamOf, type SnapshotTaken, type Stream, type StreamKind } from '../log/stream.ts';

/** Up to this many hits, each event lists them all, and so serves as a snapshot. */
const MAX_RESTATED_HITS = 16;
/** Roughly the bytes of one hit in memory. */
const HIT_SIZE = 120;

export interface Hit {
  readonly proposalId: string;
  readonly attempt: number;
  readonly timeMs: number;
  readonly task?: string;
}

interface HitsListed {
  /** A shadow breaker records `BreakerWouldTrip` and sets no stop. */
  readonly type: 'BreakerCounted' | 'BreakerTripped' | 'BreakerWouldTrip';
  readonly data: { readonly breaker: string; readonly hits: readonly Hit[] };
}

/** Adds one hit, and drops those that have left its window. */
interface BreakerHit {
  readonly type: 'BreakerHit';
  readonly data: { readonly breaker: string; readonly hit: Hit; readonly windowMs: number };
}

type BreakerEvent = HitsListed | BreakerHit | SnapshotTaken<{ readonly hits: readonly Hit[] }>;

const withHit = (earlier: readonly Hit[], hit: Hit, windowMs: number): Hit[] => [
  ...earlier.filter(({ timeMs }) => timeMs > hit.timeMs - windowMs),
  hit,
];

const SIGNERS = ['proposer', 'executor'] as const;

/**
 * The state is the hits that one breaker has counted in one scope since it last tripped. Undefined before its first
 * hit.
 */
export const BREAKERS: StreamKind<readonly Hit[] | undefined, BreakerEvent> = {
  name: 'breaker',
  signers: {
    BreakerCounted: SIGNERS,
    BreakerHit: SIGNERS,
    BreakerTripped: SIGNERS,
    BreakerWouldTrip: SIGNERS,
    SnapshotTaken: SIGNERS,
  },
  initial: undefined,
  snapshots: {
    isOne: ({ type }) => type !== 'BreakerHit',
    take: (hits = []) => ({ type: 'SnapshotTaken', data: { hits } }),
  },
  sizeOf: (hits = []) => hits.length * HIT_SIZE,
  evolve(earlier = [], { type, data }) {
    if (type === 'BreakerHit') return withHit(earlier, data.hit, data.windowMs);
    return type === 'BreakerCounted' || type === 'SnapshotTaken' ? data.hits : [];
  },
};

export const breakerStream = (id: string): Stream<readonly Hit[] | undefined, BreakerEvent> =>
  streamOf(BREAKERS, id);

interface Breaker {
  readonly name: string;
  readonly threshold: number;
  readonly windowMs: number;
  readonly shadow: boolean;
}

/**
 * The event that counts a hit, and that trips the breaker at its threshold. Undefined if the hit was counted before.
 * A stream with no `recorded` hits yet takes over those `inherited` from its former name.
 */
export function countHit(
  { recorded, inherited = [] }: { readonly recorded?: readonly Hit[]; readonly inherited?: readonly Hit[] },
  hit: Hit,
  { name, threshold, windowMs, shadow }: Breaker,
): HitsListed | BreakerHit | undefined {
  const earlier = recorded ?? inherited;
  if (earlier.some(({ proposalId, attempt }) => proposalId === hit.proposalId && attempt === hit.attempt)) {
    return undefined;
  }
  const hits = withHit(earlier, hit, windowMs);
  if (hits.length >= threshold)
    return { type: shadow ? 'BreakerWouldTrip' : 'BreakerTripped', data: { breaker: name, hits } };
  return recorded && hits.length > MAX_RESTATED_HITS
    ? { type: 'BreakerHit', data: { breaker: name, hit, windowMs } }
    : { type: 'BreakerCounted', data: { breaker: name, hits } };
}
