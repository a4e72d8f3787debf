import { setTimeout as sleep } from 'node:timers/promises';
import {
  dependingOnKey,
  InputError,
  MOVED_AWAY,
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
import { foldEvent, revisionOf, voidCountOf, type Folded } from './fold.ts';
import type { LogReader } from './reader.ts';
import { snapshotsDue } from './snapshots.ts';
import { Turns } from './turns.ts';
import type { LogWatcher } from './watcher.ts';

const MAX_CONFLICTS = 100;
/** After this many lost appends in a row, each further try waits a random time of up to 15 ms. */
const HASTY_TRIES = 3;
const MAX_WINNER_PAUSE_MS = 100;
/** An event must fit in one Kafka message, or it would block every event behind it. */
const MAX_PUBLIC_LENGTH = 200_000;

/** Whatever a decider gives back, with the events to record. */
interface Decided<Event> {
  readonly events: readonly Event[];
}

export type AppendListener = (event: SignedEvent, state: unknown) => void;
/** Told when the store has failed a change, whether or not the caller goes on to report that. */
export type OutageListener = (journal: Journal) => void;

export interface JournalOptions {
  /** In a process that follows the log. It saves reads of the store. */
  readonly watcher?: LogWatcher;
  readonly onAppended?: AppendListener;
  readonly onOutage?: OutageListener;
}

/** What another service in this process does next. It is signed with that service's key, and joins the same commit. */
export interface NextStep<State, Event extends Draft> {
  readonly journal: Journal;
  decide(state: State): readonly Event[];
}

/** Events that have been decided on a stream's state, and hold only while the stream has not moved. */
export interface PreparedEvents<State, Event extends Draft> {
  readonly stream: Stream<State, Event>;
  readonly from: Folded<State>;
  readonly drafts: readonly Event[];
}

/** One signer's events for one stream, and the state that they lead to. */
interface Signed<State = unknown> {
  readonly journal: Journal;
  readonly stream: Stream<State, Draft>;
  readonly events: readonly StoredEvent[];
  readonly next: Folded<State>;
}

/** It is treated as an outage, because it ends without a restart once the new key is in place. */
class WithdrawnKeyError extends StoreUnavailableError {
  constructor({ signer, id }: SigningKey) {
    super(
      `The ${signer} key ${id} was rotated and can sign nothing new. Put the new key and keyring here, from the machine that rotated it or as \`countersign cluster prepare\` writes them.`,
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
    private readonly options: JournalOptions = {},
  ) {}

  /** The key as it is now, for signing one thing. Throws if the log has withdrawn it, or has moved away. */
  async signingKey(): Promise<SigningKey> {
    const { withdrawnKeyIds, hasMovedAway } = await this.reader.trust();
    if (hasMovedAway) throw new StoreUnavailableError(MOVED_AWAY);
    const key = { ...this.key };
    if (withdrawnKeyIds.has(key.id)) throw new WithdrawnKeyError(key);
    return key;
  }

  /** Runs a decider that may refuse, and appends its events. Returns the stream's new state, or the refusal. */
  async change<State, Event extends Draft, Reason>(
    stream: Stream<State, Event>,
    decide: (state: State) => Result<readonly Event[], Reason>,
    nextStep?: NextStep<State, Event>,
  ): Promise<Result<State, Reason>> {
    const decideOnce = (before: State) => {
      const decision = decide(before);
      return { decision, events: decision.ok ? decision.value : [] };
    };
    const { state, decided } = await this.commit(stream, decideOnce, nextStep);
    return decided.decision.ok ? ok(state) : decided.decision;
  }

  /**
   * As `change`, but only if events that were prepared for other streams can be appended just before. It tries once, and
   * returns undefined if another writer has moved any of the streams. The prepared events may be in the log even then.
   */
  changeAfter<State, Event extends Draft, Reason, Other, OtherEvent extends Draft>(
    prepared: readonly PreparedEvents<Other, OtherEvent>[],
    named: Stream<State, Event>,
    decide: (state: State) => Result<readonly Event[], Reason>,
  ): Promise<Result<State, Reason> | undefined> {
    return this.inTurn(named.name, async () => {
      const stream = this.reader.locate(named);
      const from = await (this.options.watcher ?? this.reader).fold(stream);
      const decision = decide(from.state);
      if (!decision.ok) return decision;
      const key = await this.keyFor(stream, decision.value);
      const before = prepared.map((one) => this.sign(one, key));
      const own = this.sign({ stream, from, drafts: decision.value }, key);
      if ((await this.append([...before, own])).includes(own)) return ok(own.next.state);
      await Promise.all([...prepared.map((one) => this.reader.fold(one.stream)), this.reader.fold(stream)]);
      return undefined;
    });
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

  private async inTurn<Value>(streamName: string, work: () => Promise<Value>): Promise<Value> {
    try {
      return await this.turns.take(streamName, work);
    } catch (error) {
      if (error instanceof StoreUnavailableError) this.options.onOutage?.(this);
      throw await this.reader.diagnose(error);
    }
  }

  /** `decide` runs again whenever another writer got there first, or the append turned out void. */
  private commit<State, Event extends Draft, Outcome extends Decided<Event>>(
    named: Stream<State, Event>,
    decide: (state: State) => Outcome | Promise<Outcome>,
    nextStep?: NextStep<State, Event>,
  ): Promise<{ state: State; decided: Outcome }> {
    return this.inTurn(named.name, async () => {
      let stream = this.reader.locate(named);
      let lostAt: number | undefined;
      // The state in memory is tried first. If it is out of date, the append conflicts and the next round loads the
      // stream.
      let assumed = this.reader.remembered(stream) ?? this.options.watcher?.ifUnwritten(stream);
      for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++, assumed = undefined) {
        stream = this.reader.locate(named);
        const from = assumed ?? (await this.reader.fold(stream));
        const decided = await decide(from.state);
        const drafts = decided.events;
        if (drafts.length === 0) {
          // With no append to check it, a decision stands only if it was made on freshly loaded state.
          if (assumed) continue;
          return { state: from.state, decided };
        }
        const key = await this.keyFor(stream, drafts);
        const own = this.sign({ stream, from, drafts }, key);
        const following = nextStep && (await this.signNextStep(nextStep, stream, own.next, key));
        const counted = await this.append(following ? [own, following] : [own]);
        const last = counted.at(-1);
        if (last) return { state: last.next.state, decided };
        // A server can report a conflict before the winner can be read, for as long as its flush takes.
        if (lostAt === revisionOf(from)) await sleep(Math.min(2 ** conflicts, MAX_WINNER_PAUSE_MS));
        lostAt = revisionOf(from);
        // Processes that keep colliding on one stream would otherwise stay in step.
        if (conflicts >= HASTY_TRIES) await sleep(parseInt(randomHex(this.world).slice(0, 1), 16));
      }
      throw new StoreUnavailableError(
        `Stream ${stream.name} is too contended: ${MAX_CONFLICTS} appends lost in a row.`,
      );
    });
  }

  /** The key to sign these events with. Throws if they may not be appended now. */
  private async keyFor({ name }: { readonly name: string }, drafts: readonly Draft[]): Promise<SigningKey> {
    const { witness, newerRelease } = this.reader;
    if (witness?.loss && !drafts.every(onlyRestrains)) throw witness.loss;
    if (drafts.some(precedesEffect)) {
      // An event that this release cannot read may be one that forbids the write.
      if (newerRelease) throw newerRelease;
      // A watcher has looked for a rollback when this work began, and does so again before the request is sent.
      await (this.options.watcher?.isFollowing ? witness?.requireNoKnownLoss() : witness?.requireWhole());
    }
    // A withdrawn admin key may still record its own retirement, which services can verify with the keyring they have.
    return name === TRUST.name ? { ...this.key } : this.signingKey();
  }

  /** Undefined if there is nothing to add, or the step's key cannot sign now. Its service is then woken as usual. */
  private async signNextStep<State, Event extends Draft>(
    step: NextStep<State, Event>,
    stream: Stream<State, Event>,
    from: Folded<State>,
    firstKey: SigningKey,
  ): Promise<Signed<State> | undefined> {
    const drafts = step
      .decide(from.state)
      .map((draft) =>
        Object.assign({}, draft, { data: dependingOnKey(draft.data as JsonObject, firstKey.id) }),
      );
    const key = drafts.length > 0 ? await step.journal.signingKey().catch(() => undefined) : undefined;
    return key && step.journal.sign({ stream, from, drafts }, key);
  }

  /** Folds each event before it is written, so that we can never append what we would refuse to read. */
  private sign<State, Event extends Draft>(
    { stream, from, drafts }: PreparedEvents<State, Event>,
    key: SigningKey,
  ): Signed<State> {
    const events: StoredEvent[] = [];
    let next = from;
    for (const { type, data, payload } of [...snapshotsDue(stream, from, key.signer), ...drafts]) {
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
    return { journal: this, stream, events, next };
  }

  /** Returns the parts that are in the log and count: none after a conflict, and none from the first void one on. */
  private append<Part extends Signed>(parts: readonly Part[]): Promise<Part[]> {
    const appending = this.appendAndConfirm(parts);
    const streams = this.options.watcher?.streams;
    for (const { stream, events } of parts) {
      if (events[0]?.event.revision === 0) streams?.noteBeginning(stream.name, appending);
      streams?.noteAppend(stream.name, appending);
    }
    return appending;
  }

  private async appendAndConfirm<Part extends Signed>(parts: readonly Part[]): Promise<Part[]> {
    const { reader } = this;
    const runs = new Map<string, StoredEvent[]>();
    for (const { stream, events } of parts)
      runs.set(stream.name, [...(runs.get(stream.name) ?? []), ...events]);
    if ((await reader.store.append(...runs.values())) === 'conflict') return [];
    const events = parts.flatMap((part) => part.events.map(({ event }) => event));
    const isStart = events.some(precedesEffect);
    if (isStart) await this.readAfterStart();
    const counted: Part[] = [];
    for (const part of parts) {
      if ((await reader.voids.among(part.stream.name, part.events)).size > 0) break;
      counted.push(part);
    }
    for (const { stream, events, next } of counted) {
      reader.remember(stream, next);
      for (const { event } of events) reader.witness?.note(event);
    }
    if (isStart || events.some(onlyRestrains)) await reader.witness?.trySaveWithOthers();
    for (const { journal, stream, events } of counted) {
      const state = counted.findLast((part) => part.stream.name === stream.name)?.next.state;
      for (const { event } of events) journal.options.onAppended?.(event, state);
    }
    return counted;
  }

  /**
   * A request is about to be sent, so the log is read afresh, however recent the last read seems. That shows every stop
   * that was recorded before the start, and whether our key was retired while this process was suspended.
   */
  private async readAfterStart(): Promise<void> {
    const { watcher } = this.options;
    await (watcher ? watcher.catchUp() : this.reader.renewTrust());
    const loss = this.reader.witness?.loss;
    if (loss) throw loss;
    if ((await this.reader.trust()).hasMovedAway) throw new StoreUnavailableError(MOVED_AWAY);
  }
}
