import type { Result } from '../result.ts';
import type { SignerName } from './event.ts';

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
      readonly timeMs: number;
      /** The id of the key that signed it. Not every reader supplies this. */
      readonly keyId?: string;
    }
  : never;

/** The events to record, or why the command is refused. No events means that it had been carried out already. */
export type Decision<Event> = Result<readonly Event[]>;

/** A family of streams: who may write each event, and how events fold into state. */
export interface StreamKind<State, Event extends Draft> {
  /** The stream's whole name, or the part before `-` and an id. Names never hold a caller's text. */
  readonly name: string;
  readonly signers: Readonly<Record<Event['type'], readonly SignerName[]>>;
  readonly initial: State;
  /** Each event restates the whole state, so reading the last one is enough however long the stream is. */
  readonly lastEventSuffices?: true;
  /** Throws if the event cannot follow this state. */
  evolve(state: State, event: Recorded<Event>): State;
}

export interface Stream<State, Event extends Draft> {
  readonly kind: StreamKind<State, Event>;
  readonly name: string;
}

export const streamOf = <State, Event extends Draft>(
  kind: StreamKind<State, Event>,
  id?: string,
): Stream<State, Event> => ({ kind, name: id === undefined ? kind.name : `${kind.name}-${id}` });

/** A stream kind without its `evolve`, so that kinds with different states and events fit in one list. */
export type AnyStreamKind = Omit<StreamKind<unknown, Draft>, 'evolve'>;

/** Who may sign an event of this type in a stream of this kind. Undefined if the kind has no such event. */
export const permittedSigners = (
  { signers }: { readonly signers: object },
  type: string,
): readonly SignerName[] | undefined =>
  Object.hasOwn(signers, type) ? (signers as Record<string, readonly SignerName[]>)[type] : undefined;
