import { Map as PersistentMap } from 'immutable';
import { isSuccessorOf } from './lineage.ts';
import { streamOf, type StreamKind } from './stream.ts';

export interface NamesRecord {
  /** A hash that identifies the secret without revealing it. */
  readonly fingerprint: string;
  readonly hasUnkeyedPast: boolean;
}

export interface SetAsideStream {
  readonly stream: string;
  /** The stream that takes its place, if one does. */
  readonly successor?: string;
}

/** What the log says about its own keys and past. */
export interface Trust {
  readonly names: NamesRecord | undefined;
  /** Keys that their holders must stop using. Every retired key is among them. */
  readonly withdrawnKeyIds: ReadonlySet<string>;
  /** For each retired key, the revision of the event that retired it. Whatever the key signs later is void. */
  readonly retiredAt: ReadonlyMap<string, number>;
  readonly restoreIds: readonly string[];
  /** The log goes on in another store. Serving both copies could carry out one approval twice. */
  readonly hasMovedAway: boolean;
  /** The damaged streams that an operator has given up, by name. */
  readonly setAside: PersistentMap<string, SetAsideStream & { readonly atMs: number }>;
}

export type TrustEvent =
  | { readonly type: 'NamesKeyed'; readonly data: NamesRecord }
  | { readonly type: 'KeysWithdrawn'; readonly data: { readonly keyIds: readonly string[] } }
  | { readonly type: 'KeysRetired'; readonly data: { readonly keyIds: readonly string[] } }
  | { readonly type: 'LogRestored'; readonly data: { readonly restoreId: string } }
  | { readonly type: 'StreamSetAside'; readonly data: SetAsideStream & { readonly reason: string } }
  /** `count` is that of all the rows that the store then lacked. */
  | {
      readonly type: 'MissingRowsAccepted';
      readonly data: { readonly count: number; readonly reason: string };
    }
  /** Both copies hold `LogMoved`, and only the new one holds `LogArrived`. */
  | { readonly type: 'LogMoved' | 'LogArrived'; readonly data: Record<string, never> };

export const MOVED_AWAY =
  'This log was copied to another store, and nothing more is recorded in it. Name the new store, or run `countersign cluster copy-log` again if that did not finish.';

const SIGNED_AFTER_RETIREMENT = 'its key had been retired before it was appended';

const KIND: StreamKind<Trust, TrustEvent> = {
  name: 'trust',
  signers: {
    NamesKeyed: ['admin'],
    KeysWithdrawn: ['admin'],
    KeysRetired: ['admin'],
    LogRestored: ['admin'],
    StreamSetAside: ['admin'],
    MissingRowsAccepted: ['admin'],
    LogMoved: ['admin'],
    LogArrived: ['admin'],
  },
  initial: {
    names: undefined,
    withdrawnKeyIds: new Set(),
    retiredAt: new Map(),
    restoreIds: [],
    hasMovedAway: false,
    setAside: PersistentMap(),
  },
  evolve(trust, event) {
    if (trust.retiredAt.has(event.keyId ?? '')) throw new Error(SIGNED_AFTER_RETIREMENT);
    switch (event.type) {
      case 'NamesKeyed':
        if (trust.names) throw new Error('the log has a secret for its names already');
        return { ...trust, names: event.data };
      case 'KeysWithdrawn':
        return { ...trust, withdrawnKeyIds: new Set([...trust.withdrawnKeyIds, ...event.data.keyIds]) };
      case 'KeysRetired': {
        const { keyIds } = event.data;
        if (!keyIds.every((id) => trust.withdrawnKeyIds.has(id) && !trust.retiredAt.has(id)))
          throw new Error('a key is retired once, after it was withdrawn');
        const retired = keyIds.map((id) => [id, event.revision] as const);
        return { ...trust, retiredAt: new Map([...trust.retiredAt, ...retired]) };
      }
      case 'LogRestored':
        return { ...trust, restoreIds: [...trust.restoreIds, event.data.restoreId] };
      case 'StreamSetAside': {
        const { stream, successor } = event.data;
        if (stream === KIND.name || trust.setAside.has(stream))
          throw new Error(`the stream ${stream} cannot be set aside, or has been already`);
        if (successor !== undefined && !isSuccessorOf(stream, successor))
          throw new Error(`${successor} cannot take the place of ${stream}`);
        return { ...trust, setAside: trust.setAside.set(stream, { stream, successor, atMs: event.timeMs }) };
      }
      case 'MissingRowsAccepted':
        return trust;
      case 'LogMoved':
        return { ...trust, hasMovedAway: true };
      case 'LogArrived':
        return { ...trust, hasMovedAway: false };
    }
  },
};

export const TRUST = streamOf(KIND);
