import {
  assembleEvent,
  InputError,
  isRefusal,
  onlyRestrains,
  precedesEffect,
  signedBytesOf,
  StoreUnavailableError,
  TRUST,
  withSignature,
  withVoidCount,
} from '@countersign/core';
import type {
  Decision,
  Draft,
  Json,
  JsonObject,
  Refusal,
  SignedEvent,
  SigningKey,
  StoredEvent,
  Stream,
} from '@countersign/core';
import { randomHex, type World } from '@countersign/process';
import { foldEvent, permittedSigners, voidCountOf, type Folded, type LogReader } from './reader.ts';
import { signHere, signOnThreadPool } from './signatures.ts';

const MAX_CONFLICTS = 100;
/** An event must fit in one Kafka message, or it would block every event behind it. */
const MAX_PUBLIC_LENGTH = 200_000;

/** An event that lacks only its signature. */
interface Assembled {
  readonly stored: StoredEvent;
  readonly hash: string;
}

export type Changed<State> = { readonly state: State; readonly refusal?: Refusal };
export type AppendListener = (event: SignedEvent, state: unknown) => void;
/** Told when the store has failed a change, whether or not the caller goes on to report that. */
export type OutageListener = (journal: Journal) => void;

/** Like an outage, it ends by itself: once the new key is in place. */
export class WithdrawnKeyError extends StoreUnavailableError {
  constructor({ signer, id }: SigningKey) {
    super(
      `The ${signer} key ${id} was rotated and can sign nothing new. Put the new key and keyring here, as \`countersign cluster prepare\` writes them.`,
    );
  }
}

/** The one shell around the pure core: load, decide, sign, and append at the expected revision. */
export class Journal {
  private readonly turns = new Map<string, Promise<unknown>>();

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

  /**
   * `decide` runs again whenever another writer got there first, or the append turned out void, so whatever it
   * does must be safe to repeat.
   */
  change<State, Event extends Draft>(
    stream: Stream<State, Event>,
    decide: (state: State) => Decision<Event> | Promise<Decision<Event>>,
  ): Promise<Changed<State>> {
    // Our own writers take turns, since racing each other would only waste appends.
    const run = () => this.changeNow(stream, decide);
    const turn = this.turns.get(stream.name)?.then(run, run) ?? run();
    this.turns.set(stream.name, turn);
    const forget = () => this.turns.get(stream.name) === turn && this.turns.delete(stream.name);
    turn.then(forget, (error: unknown) => {
      forget();
      if (error instanceof StoreUnavailableError) this.onOutage(this);
    });
    return turn;
  }

  private async changeNow<State, Event extends Draft>(
    stream: Stream<State, Event>,
    decide: (state: State) => Decision<Event> | Promise<Decision<Event>>,
  ): Promise<Changed<State>> {
    // What we remember is tried first. The expected revision catches it if it is behind.
    let remembered = this.reader.remembered(stream);
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++, remembered = undefined) {
      const folded = remembered ?? (await this.reader.fold(stream));
      const decision = await decide(folded.state);
      if (isRefusal(decision) || decision.length === 0) {
        if (remembered) continue;
        return { state: folded.state, ...(isRefusal(decision) && { refusal: decision }) };
      }
      const { witness } = this.reader;
      if (witness?.loss && !decision.every(onlyRestrains)) throw witness.loss;
      if (decision.some(precedesEffect)) await witness?.requireWhole();
      // A withdrawn admin key may still record its own retirement, which services can verify with the keyring they have.
      const key = stream.name === TRUST.name ? { ...this.key } : await this.signingKey();
      const { assembled, next } = this.assemble(stream, folded, decision, key);
      const events = await Promise.all(assembled.map((event) => this.sign(event, key)));
      if ((await this.reader.store.append(events)) === 'conflict') continue;
      // A key can be retired while this process hangs. Before an effect, not even the clock is trusted to show that.
      if (decision.some(precedesEffect)) await this.reader.renewTrust();
      if ((await this.reader.voids.among(stream.name, events)).size > 0) continue;
      this.reader.remember(stream, next);
      for (const { event } of events) this.onAppended(event, next.state);
      for (const { event } of events) witness?.note(event);
      if (decision.some((draft) => onlyRestrains(draft) || precedesEffect(draft))) witness?.trySave();
      return { state: next.state };
    }
    throw new StoreUnavailableError(
      `Stream ${stream.name} is too contended: ${MAX_CONFLICTS} appends lost in a row.`,
    );
  }

  /** Signing is the dearest step. Another thread takes it when this one has other changes to get on with. */
  private async sign({ stored, hash }: Assembled, key: SigningKey): Promise<StoredEvent> {
    const sign = this.turns.size > 1 ? signOnThreadPool : signHere;
    return withSignature(stored, await sign(signedBytesOf(hash), key.privateKey));
  }

  /** Folds each event before it is written, so that we can never append what we would refuse to read. */
  private assemble<State, Event extends Draft>(
    stream: Stream<State, Event>,
    from: Folded<State>,
    drafts: readonly Event[],
    key: SigningKey,
  ) {
    const assembled: Assembled[] = [];
    let next = from;
    for (const { type, data, payload } of drafts) {
      if (!permittedSigners(stream, type)?.includes(this.key.signer)) {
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
      const { stored, head } = assembleEvent(unsigned, key.id);
      if (JSON.stringify(data).length > MAX_PUBLIC_LENGTH)
        throw new InputError(`This ${type} is too large to record.`);
      next = foldEvent(stream, next, stored, head.hash);
      assembled.push({ stored, hash: head.hash });
    }
    return { assembled, next };
  }
}
