import type { Result } from '../result.ts';
import type { SignerName, StreamHead } from './event.ts';

/** An event as a decision yields it. `data` is public; `payload` is private and can be erased. */
export interface Draft {
  readonly type: string;
  readonly data: object;
  readonly payload?: object;
}

/** An event as it is read back. Its payload may have been erased. */
export type Recorded<Event extends Draft> = Event extends Draft
  ? Omit<Event, 'payload'> & {
      readonly payload?: Event['payload'];
      readonly revision: number;
      readonly hash: string;
      readonly timeMs: number;
      /** The id of the key that signed it. Not every reader supplies this. */
      readonly keyId?: string;
      /** Not every reader supplies this. */
      readonly stream?: string;
      /** As `weightOf` gives it. Not every reader supplies this. */
      readonly payloadWeight?: number;
    }
  : never;

/** The events to record, or why the command is refused. No events means that it had been carried out already. */
export type Decision<Event> = Result<readonly Event[]>;

/** Restates a stream's state as it was just before this event. */
export interface SnapshotTaken<Data extends object> {
  readonly type: 'SnapshotTaken';
  readonly data: Data;
}

export const isSnapshotTaken = ({ type }: Draft): boolean => type === 'SnapshotTaken';

/** For a stream that grows while its state does not. A reader begins at its last snapshot. */
export interface Snapshots<State, Event extends Draft> {
  /** Undefined while the state is too large for one event. */
  take(state: State): Event | undefined;
  /** Whether a reader may begin at this event. It may not have been verified yet. */
  isOne(event: Draft): boolean;
  /** A snapshot is public, so it cites the events whose private payloads the state needs. */
  cites?(snapshot: Recorded<Event>): readonly StreamHead[];
  /** The state just before a snapshot. Not needed where `evolve` takes the whole state from the snapshot. */
  restore?(snapshot: Recorded<Event>, cited: readonly Recorded<Event>[]): State;
}

/** A family of streams: who may write each event, and how events fold into state. */
export interface StreamKind<State, Event extends Draft> {
  /** The stream's whole name, or the part before `-` and an id. Names never hold a caller's text. */
  readonly name: string;
  readonly signers: Readonly<Record<Event['type'], readonly SignerName[]>>;
  readonly initial: State;
  /** Each event restates the whole state, so reading the last one is enough however long the stream is. */
  readonly lastEventSuffices?: true;
  readonly snapshots?: Snapshots<State, Event>;
  /** Roughly the bytes of a state. Without an answer, it is taken to hold all of its events. */
  sizeOf?(state: State): number | undefined;
  /** The most events to read at once, where each may have a large payload. */
  readonly pageSize?: number;
  /** Throws if the event cannot follow this state. */
  evolve(state: State, event: Recorded<Event>): State;
}

export interface Stream<State, Event extends Draft> {
  readonly kind: StreamKind<State, Event>;
  readonly name: string;
  /** Names another way to fold the same events than the usual one. Its state is cached apart. */
  readonly variant?: string;
}

export const streamOf = <State, Event extends Draft>(
  kind: StreamKind<State, Event>,
  id?: string,
): Stream<State, Event> => ({ kind, name: id === undefined ? kind.name : `${kind.name}-${id}` });

/** A stream kind without its functions, so that kinds with different states and events fit in one list. */
export type AnyStreamKind = Pick<
  StreamKind<unknown, Draft>,
  'name' | 'signers' | 'initial' | 'lastEventSuffices'
>;

/** Who may sign an event of this type in a stream of this kind. Undefined if the kind has no such event. */
export const permittedSigners = (
  { signers }: { readonly signers: object },
  type: string,
): readonly SignerName[] | undefined =>
  Object.hasOwn(signers, type) ? (signers as Record<string, readonly SignerName[]>)[type] : undefined;
