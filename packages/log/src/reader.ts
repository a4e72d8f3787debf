import {
  currentNameOf,
  IntegrityError,
  isFromNewerRelease,
  isRotationUnderWay,
  LostEventsError,
  LostStreamError,
  MissingRowsError,
  NewerReleaseError,
  SetAsideError,
  TRUST,
  TRUST_LEASE_MS,
} from '@countersign/core';
import type {
  Draft,
  Keyring,
  Recorded,
  SignedEvent,
  StoredEvent,
  Stream,
  StreamHead,
  Trust,
} from '@countersign/core';
import type { EventStore, LogEntry, ReadOptions } from '@countersign/store';
import type { DamagedStreams } from './damaged-streams.ts';
import { EventRuns } from './event-runs.ts';
import { FoldCache } from './fold-cache.ts';
import { recordedOf, type Folded } from './fold.ts';
import { Losses } from './losses.ts';
import { StreamFolder } from './stream-folder.ts';
import { EventVerifier, requireCited } from './verified-events.ts';
import { VoidEvents } from './void-events.ts';
import type { Witness } from './witness.ts';

/**
 * Reads streams and trusts nothing that it has not verified. Events never change, so it keeps what it has
 * folded and asks the store only for what came later. Every load is still as fresh as the store, and fails if
 * the store lacks an event that this reader or its witness has seen.
 */
export class LogReader {
  readonly voids: VoidEvents;
  readonly losses: Losses;
  readonly damage: DamagedStreams;
  private readonly cache = new FoldCache();
  private readonly verifier: EventVerifier;
  private readonly folder: StreamFolder;
  private readonly runs: EventRuns;
  private readonly withdrawnKeyIds = new Set<string>();
  private leasedTrust: { readonly sinceMs: number; readonly loading: Promise<Trust> } | undefined;

  constructor(
    readonly store: EventStore,
    readonly keyring: Keyring,
    readonly witness?: Witness,
  ) {
    this.voids = new VoidEvents(store, () => this.trust());
    this.verifier = new EventVerifier(keyring);
    this.folder = new StreamFolder(this, this.verifier);
    this.runs = new EventRuns(this, this.verifier);
    this.losses = witness?.losses ?? new Losses(store, keyring);
    this.damage = this.losses.damage;
  }

  /** The streams that an operator has given up, as of the last read of `trust`. */
  get setAside(): Trust['setAside'] {
    return (this.cache.get(TRUST)?.state ?? TRUST.kind.initial).setAside;
  }

  /** The stream, or the successor that has taken its place. Throws if it is known to have lost events. It reads nothing. */
  locate<State, Event extends Draft>(stream: Stream<State, Event>): Stream<State, Event> {
    const name = currentNameOf(this, stream.name);
    const loss = this.damage.lossOf(name);
    if (loss) throw loss;
    return name === stream.name ? stream : { ...stream, name };
  }

  /** Notes what an error shows about the log, and returns the error to throw. */
  async diagnose(error: unknown): Promise<unknown> {
    if (!(error instanceof IntegrityError) || error instanceof SetAsideError || error.stream === '')
      return error;
    const { stream, revision, fault } = error;
    const isLoss = error instanceof LostEventsError;
    if (isLoss && !(await this.witness?.noteLoss(error))) return error;
    const damage = isLoss
      ? (this.damage.lossOf(stream) ?? new LostStreamError(fault, stream, revision))
      : error;
    this.damage.report(damage);
    // An operator may have set the stream aside, and the next try should know that.
    if (stream !== TRUST.name) await this.trust().catch(() => undefined);
    return damage;
  }

  private async inspected<State, Event extends Draft, Value>(
    stream: Stream<State, Event>,
    read: (located: Stream<State, Event>) => Promise<Value>,
  ): Promise<Value> {
    try {
      return await read(this.locate(stream));
    } catch (error) {
      throw await this.diagnose(error);
    }
  }

  /** Set for good once this process has met an event from a newer release. It is then unready, and starts no write. */
  get newerRelease(): NewerReleaseError | undefined {
    return this.verifier.newerRelease;
  }

  /** Throws `IntegrityError` if the stream cannot be trusted. */
  async load<State, Event extends Draft>(stream: Stream<State, Event>): Promise<State> {
    return (await this.fold(stream)).state;
  }

  fold<State, Event extends Draft>(stream: Stream<State, Event>): Promise<Folded<State>> {
    return this.inspected(stream, (located) => this.folder.fold(located));
  }

  /** An earlier event, whose hash a verified state or event holds. */
  cited<State, Event extends Draft>(
    stream: Stream<State, Event>,
    head: StreamHead,
  ): Promise<Recorded<Event>> {
    return this.inspected(stream, async ({ name }) => {
      const [stored] = await this.store.read(name, head.revision, undefined, { limit: 1 });
      return recordedOf<Event>(requireCited(name, head, stored), head.hash);
    });
  }

  /** Whether an event from a read of the whole log counts. Throws `IntegrityError` if it is not authentic. */
  async counts<State, Event extends Draft>(
    stream: Stream<State, Event>,
    event: SignedEvent,
  ): Promise<boolean> {
    const located = this.locate(stream);
    if ((await this.voids.among(located.name, [{ event }])).size > 0) return false;
    this.verifier.authenticateAlone(located, { event });
    return true;
  }

  /** Every event of a stream that counts, verified afresh. */
  history<State, Event extends Draft>(
    stream: Stream<State, Event>,
    options?: Pick<ReadOptions, 'withoutPayloads'>,
  ): Promise<StoredEvent[]> {
    return this.inspected(stream, (located) => this.runs.all(located, options));
  }

  /**
   * A stream's last `count` events, oldest first and without the void ones. Only the last signature is checked, since
   * the hash chain ties the others to it.
   */
  latest<State, Event extends Draft>(stream: Stream<State, Event>, count: number): Promise<SignedEvent[]> {
    return this.inspected(stream, async (located) =>
      this.runs.endingAt(located, (await this.folder.fold(located)).head, count),
    );
  }

  /**
   * The events from one revision to another, both of which must exist, without payloads or void events. It costs the
   * same wherever they are. Only the last signature is checked, since the hash chain ties the others to it.
   */
  between<State, Event extends Draft>(
    stream: Stream<State, Event>,
    fromRevision: number,
    toRevision: number,
  ): Promise<Recorded<Event>[]> {
    return this.inspected(stream, (located) => this.runs.between(located, fromRevision, toRevision));
  }

  /**
   * Throws if one of the events is from a newer release. Whoever follows the whole log calls this, so as not to move
   * past an event that it cannot read.
   */
  async requireUnderstood(entries: readonly LogEntry[]): Promise<void> {
    const newer = entries.filter(({ event }) => isFromNewerRelease(event, this.keyring));
    const [first] = newer.length > 0 ? await this.voids.dropFrom(newer) : [];
    if (first) throw this.verifier.noteNewer(first.event);
  }

  /** What the log says of its keys. Unless a rotation is under way, one read serves for `TRUST_LEASE_MS`. */
  async trust(): Promise<Trust> {
    const nowMs = performance.now();
    if (this.leasedTrust && nowMs - this.leasedTrust.sinceMs < TRUST_LEASE_MS) {
      const trust = await this.leasedTrust.loading.catch(() => undefined);
      if (trust && !isRotationUnderWay(trust)) return trust;
    }
    return this.renewTrust();
  }

  /** Reads the `trust` stream now, even if the last read is recent. */
  async renewTrust(): Promise<Trust> {
    const sinceMs = performance.now();
    const loading = this.load(TRUST);
    this.leasedTrust = { sinceMs, loading };
    const trust = await loading;
    for (const keyId of trust.withdrawnKeyIds) this.withdrawnKeyIds.add(keyId);
    return trust;
  }

  /** Whether a read of `trust` has so far shown the key to be withdrawn. It does not ask the store. */
  isWithdrawn(keyId: string): boolean {
    return this.withdrawnKeyIds.has(keyId);
  }

  /** Any sign of a loss that holds back the whole log, from the witness or from the store. */
  findLoss(): Promise<LostEventsError | undefined> {
    return this.witness?.findLoss() ?? this.losses.find();
  }

  /** For an audit: every loss that this host can show, even one that holds nothing back any more. */
  async findEveryLoss(): Promise<{ lost: string | undefined; lostStreams: string[] }> {
    const loss = await this.findLoss();
    const { missingRows, lacking } = await this.losses.surveyRows({ afresh: true });
    const { losses } = this.damage;
    const holes = missingRows > 0 ? new MissingRowsError(missingRows) : undefined;
    const lostStreams = new Set([...losses.map(({ stream }) => stream), ...lacking.keys()]);
    return { lost: loss?.fault ?? losses[0]?.fault ?? holes?.fault, lostStreams: [...lostStreams] };
  }

  /** The cached state, which may be behind the store. */
  remembered<State, Event extends Draft>(stream: Stream<State, Event>): Folded<State> | undefined {
    return this.cache.get(stream);
  }

  remember<State, Event extends Draft>(stream: Stream<State, Event>, folded: Folded<State>): void {
    if (this.cache.advance(stream, folded)) this.damage.noteProgress(stream.name);
  }
}
