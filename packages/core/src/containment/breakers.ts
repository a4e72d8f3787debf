import { streamOf, type Stream, type StreamKind } from '../log/stream.ts';

export interface Hit {
  readonly proposalId: string;
  readonly attempt: number;
  readonly timeMs: number;
  readonly task?: string;
}

interface BreakerEvent {
  /** A shadow breaker records `BreakerWouldTrip` and sets no stop. */
  readonly type: 'BreakerCounted' | 'BreakerTripped' | 'BreakerWouldTrip';
  readonly data: { readonly breaker: string; readonly hits: readonly Hit[] };
}

const SIGNERS = ['proposer', 'executor'] as const;

/**
 * The state is the hits that one breaker has counted in one scope since it last tripped. Undefined before its first
 * hit.
 */
export const BREAKERS: StreamKind<readonly Hit[] | undefined, BreakerEvent> = {
  name: 'breaker',
  signers: { BreakerCounted: SIGNERS, BreakerTripped: SIGNERS, BreakerWouldTrip: SIGNERS },
  initial: undefined,
  lastEventSuffices: true,
  evolve: (_, { type, data }) => (type === 'BreakerCounted' ? data.hits : []),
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
 */
export function countHit(earlier: readonly Hit[], hit: Hit, breaker: Breaker): BreakerEvent | undefined {
  if (earlier.some(({ proposalId, attempt }) => proposalId === hit.proposalId && attempt === hit.attempt)) {
    return undefined;
  }
  const hits = [...earlier.filter(({ timeMs }) => timeMs > hit.timeMs - breaker.windowMs), hit];
  const trip = breaker.shadow ? 'BreakerWouldTrip' : 'BreakerTripped';
  return {
    type: hits.length < breaker.threshold ? 'BreakerCounted' : trip,
    data: { breaker: breaker.name, hits },
  };
}
