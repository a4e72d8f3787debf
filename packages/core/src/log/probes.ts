import { SERVICES } from './event.ts';
import { streamOf, type StreamKind } from './stream.ts';

export interface ProbeEvent {
  readonly type: 'StoreProbed';
  readonly data: Record<string, never>;
}

const KIND: StreamKind<null, ProbeEvent> = {
  name: 'probes',
  signers: { StoreProbed: SERVICES },
  initial: null,
  lastEventSuffices: true,
  evolve: () => null,
};

/** A process whose append has failed writes here, to learn whether the store takes writes again. */
export const PROBES = streamOf(KIND);
