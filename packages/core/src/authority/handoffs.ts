import { hashedId } from '../log/names.ts';
import { streamOf, type StreamKind } from '../log/stream.ts';

export interface HandoffEvent {
  readonly type: 'HandoffMinted';
  /** The SHA-256 of the handoff's token, then that of its requester's. */
  readonly data: { readonly handoffId: string; readonly tokenHashes: readonly string[] };
}

/** The hashes of a handoff's tokens. They are read only when `needsHandoffRecord` says so. */
export const HANDOFFS: StreamKind<readonly string[], HandoffEvent> = {
  name: 'handoff',
  signers: { HandoffMinted: ['proposer'] },
  initial: [],
  evolve: (_, event) => event.data.tokenHashes,
};

export const handoffStream = (logId: string, handoffId: string) =>
  streamOf(HANDOFFS, hashedId(logId, 'handoff', handoffId));
