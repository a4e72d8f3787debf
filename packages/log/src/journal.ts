import {
  InputError,
  ok,
  onlyRestrains,
  permittedSigners,
  precedesEffect,
  signEvent,
  StoreUnavailableError,
  TRUST,
  withVoidCount,
} from '@countersign/core';
import type {
  Draft,
  Json,
  JsonObject,
  Result,
  SignedEvent,
  SigningKey,
  StoredEvent,
  Stream,
} from '@countersign/core';
import { randomHex, type World } from '@countersign/process';
import { foldEvent, voidCountOf, type Folded } from './fold.ts';
import type { LogReader } from './reader.ts';
import { Turns } from './turns.ts';

const MAX_CONFLICTS = 100;
/** An event must fit in one Kafka message, or it would block every event behind it. */
const MAX_PUBLIC_LENGTH = 200_000;

/** Whatever a decider gives back, with the events to record. */
interface Decided<Event> {
  readonly events: readonly Event[];
}

export type AppendListener = (event: SignedEvent, state: unknown) => void;
/** Told when the store has failed a change, whether or not the caller goes on to report that. */
export type OutageListener = (journal: Journal) => void;

/** It is treated as an outage, because it ends without a restart once the new key is in place. */
class WithdrawnKeyError extends StoreUnavailableError {
  constructor({ signer, id }: SigningKey) {
    super(
      `The ${signer} key ${id} was rotated and can sign nothing new. Put the new key and keyring here, as \`countersign cluster prepare\` writes them.`,
    );
  }
}

/** The one shell around the pure core: load, decide, sign, and append at the expected revision. */
export class Journal {
  /** This process's writers take turns on each stream, since racing each other would only waste appends. */
  readonly turns = new Turns();

  constructor(
    private readonly reader: LogReader,
    private readonly key: SigningKey,
    private readonly world: World,
    private readonly onAppended: AppendListener = () => undefined,
    private readonly onOutage: OutageListener = () => undefined,
  ) {}

  /** The key as it is now, for signing one thing. Throws if the log has withdrawn it. */
  async signingKey(): Promise<SigningKey> {
    const { withdrawnKeyIds } = await this.reader.trust();
    const key = { ...this.key };
    if (withdrawnKeyIds.has(key.id)) throw new WithdrawnKeyError(key);
    return key;
  }

  /** Runs a decider that may refuse, and appends its events. Returns the stream's new state, or the refusal. */
  async change<State, Event extends Draft, Reason>(
    stream: Stream<State, Event>,
    decide: (state: State) => Result<readonly Event[], Reason>,
  ): Promise<Result<State, Reason>> {
    const { state, decided } = await this.commit(stream, (before) => {
      const decision = decide(before);
      return { decision, events: decision.ok ? decision.value : [] };
    });
    return decided.decision.ok ? ok(state) : decided.decision;
  }

  /** As `change`, for a decider that never refuses. */
  async record<State, Event extends Draft>(
    stream: Stream<State, Event>,
    decide: (state: State) => readonly Event[],
  ): Promise<State> {
    return (await this.commit(stream, (state) => ({ events: decide(state) }))).state;
  }

  /**
   * For a decider that needs facts from other streams. `gather` reads them after each load of this stream, so
   * they are never older than the state that the append is checked against. It must change nothing.
   */
  recordWith<State, Event extends Draft, Facts, Outcome extends Decided<Event>>(
    stream: Stream<State, Event>,
    gather: (state: State) => Promise<Facts>,
    decide: (facts: Facts) => Outcome,
  ): Promise<{ state: State; decided: Outcome }> {
    return this.commit(stream, (state) => gather(state).then(decide));
  }

  /** `decide` runs again whenever another writer got there first, or the append turned out void. */
  private async commit<State, Event extends Draft, Outcome extends Decided<Event>>(
    stream: Stream<State, Event>,
    decide: (state: State) => Outcome | Promise<Outcome>,
  ): Promise<{ state: State; decided: Outcome }> {
    try {
      return await this.turns.take(stream.name, () => this.commitInTurn(stream, decide));
    } catch (error) {
      if (error instanceof StoreUnavailableError) this.onOutage(this);
      throw error;
    }
  }

  private async commitInTurn<State, Event extends Draft, Outcome extends Decided<Event>>(
    stream: Stream<State, Event>,
    decide: (state: State) => Outcome | Promise<Outcome>,
  ): Promise<{ state: State; decided: Outcome }> {
    // The cached state is tried first. If it is out of date, the append conflicts and the next round loads the
    // stream.
    let remembered = this.reader.remembered(stream);
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++, remembered = undefined) {
      const folded = remembered ?? (await this.reader.fold(stream));
      const decided = await decide(folded.state);
      const drafts = decided.events;
      if (drafts.length === 0) {
        // With no append to check it, a decision stands only if it was made on freshly loaded state.
        if (remembered) continue;
        return { state: folded.state, decided };
      }
      const { witness, newerRelease } = this.reader;
      if (witness?.loss && !drafts.every(onlyRestrains)) throw witness.loss;
      // An event that this release cannot read may be one that forbids the write.
      if (newerRelease && drafts.some(precedesEffect)) throw newerRelease;
      if (drafts.some(precedesEffect)) await witness?.requireWhole();
      // A withdrawn admin key may still record its own retirement, which services can verify with the keyring they have.
      const key = stream.name === TRUST.name ? { ...this.key } : await this.signingKey();
      const { events, next } = this.signAll(stream, folded, drafts, key);
      if ((await this.reader.store.append(events)) === 'conflict') continue;
      // Our key may have been retired while this process was suspended. So before a request is sent, `trust` is read
      // afresh, however recent the last read seems.
      if (drafts.some(precedesEffect)) await this.reader.renewTrust();
      if ((await this.reader.voids.among(stream.name, events)).size > 0) continue;
      this.reader.remember(stream, next);
      for (const { event } of events) this.onAppended(event, next.state);
      for (const { event } of events) witness?.note(event);
      if (drafts.some((draft) => onlyRestrains(draft) || precedesEffect(draft))) witness?.trySave();
      return { state: next.state, decided };
    }
    throw new StoreUnavailableError(
      `Stream ${stream.name} is too contended: ${MAX_CONFLICTS} appends lost in a row.`,
    );
  }

  /** Folds each event before it is written, so that we can never append what we would refuse to read. */
  private signAll<State, Event extends Draft>(
    stream: Stream<State, Event>,
    from: Folded<State>,
    drafts: readonly Event[],
    key: SigningKey,
  ) {
    const events: StoredEvent[] = [];
    let next = from;
    for (const { type, data, payload } of drafts) {
      if (!permittedSigners(stream.kind, type)?.includes(this.key.signer)) {
        throw new Error(`The ${this.key.signer} key may not sign ${type}.`);
      }
      const unsigned = {
        logId: this.reader.keyring.logId,
        stream: stream.name,
        after: next.end,
        id: this.world.randomUuid(),
        type,
        timeMs: this.world.nowMs(),
        data: withVoidCount(data as JsonObject, voidCountOf(next)),
        payload: payload && { salt: randomHex(this.world), value: payload as Json },
      };
      const { stored, head } = signEvent(unsigned, key);
      if (JSON.stringify(data).length > MAX_PUBLIC_LENGTH)
        throw new InputError(`This ${type} is too large to record.`);
      next = foldEvent(stream, next, stored, head.hash);
      events.push(stored);
    }
    return { events, next };
  }
}
