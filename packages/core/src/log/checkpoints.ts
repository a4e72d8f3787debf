import { sha256 } from '../values/json.ts';
import { streamOf, type AnyStreamKind, type StreamKind } from './stream.ts';

/**
 * A running hash of a log's first `count` events, in their order. It holds no store position, so it is the same in
 * every copy.
 */
export interface Tally {
  readonly count: number;
  readonly hash: string;
}

export const EMPTY_TALLY: Tally = { count: 0, hash: '0'.repeat(64) };

export const extendTally = ({ count, hash }: Tally, eventHash: string): Tally => ({
  count: count + 1,
  hash: sha256(hash + eventHash),
});

export interface Checkpoint extends Tally {
  /** The last event that is counted. Others may come between it and the checkpoint's own event. */
  readonly lastEventId: string;
  /** The signer had published the log to Kafka as far as this event. */
  readonly published?: { readonly stream: string; readonly revision: number };
}

export interface CheckpointEvent {
  readonly type: 'CheckpointSigned';
  readonly data: Checkpoint;
}

const KIND: StreamKind<Checkpoint | undefined, CheckpointEvent> = {
  name: 'checkpoints',
  signers: { CheckpointSigned: ['projector'] },
  initial: undefined,
  lastEventSuffices: true,
  evolve: (_, event) => event.data,
};

/** Its state is the latest checkpoint. */
export const CHECKPOINTS = streamOf(KIND);

export const CHECKPOINT_KINDS: readonly AnyStreamKind[] = [KIND];
