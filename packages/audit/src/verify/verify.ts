import {
  CHAIN_START,
  extendChain,
  findAuthenticityFault,
  FORMAT_VERSION,
  hashEvent,
  isFromNewerRelease,
  isUnreadable,
  messageOf,
  operationIdOfStream,
  signersOf,
} from '@countersign/core';
import type { ChainEnd, Holders } from '@countersign/core';
import { eventSchema, fingerprintOf, payloadSchema } from '../export/format.ts';
import { streamOfProposal } from '../filter.ts';
import { ScratchMap } from '../scratch.ts';
import type { Entry, Source } from '../source.ts';
import { Coverage, type CoverageOptions } from './coverage.ts';
import { Findings, placeOf, type Report } from './findings.ts';
import { PasskeyChecker } from './passkeys.ts';
import { MissingPayloads } from './payloads.ts';
import { PromiseChecker, UNWATCHED, type WatchedOperation } from './promises.ts';
import { Retirements } from './retirements.ts';

export type VerifyOptions = CoverageOptions;

interface StreamState {
  readonly end?: ChainEnd;
  /** After one fault, the stream's later events would only repeat it. */
  readonly isBroken?: boolean;
  readonly heldPayloads?: readonly string[];
  readonly watched?: WatchedOperation;
}

/** Undefined if the entry does not even have the form of an event. */
function hashIfWellFormed({ event, payload }: Entry): string | undefined {
  if (!eventSchema.safeParse(event).success || !payloadSchema.optional().safeParse(payload).success)
    return undefined;
  return hashEvent(event);
}

/** One pass over a log or an export. What it must remember of each stream waits on disk. */
export class Verification {
  private readonly findings = new Findings();
  private readonly streams = new ScratchMap<StreamState>();
  private readonly passkeys = new PasskeyChecker(this.findings);
  private readonly coverage: Coverage;
  private readonly payloads: MissingPayloads;
  private readonly promises: PromiseChecker;
  private readonly retirements: Retirements;

  constructor(
    private readonly source: Source,
    options: VerifyOptions = {},
  ) {
    this.retirements = new Retirements(source.keyring, this.findings);
    this.coverage = new Coverage(source, this.findings, options);
    this.payloads = new MissingPayloads(source.hasPayloads, this.findings);
    this.promises = new PromiseChecker(source.keyring, this.findings, source.isWhole);
  }

  /** The events that are authentic, in their place and not void, as they are checked. */
  async *soundEntries(): AsyncGenerator<Entry> {
    try {
      for await (const entry of this.source.entries) {
        if (!entry.ok) {
          const { message, ...place } = entry.reason;
          this.findings.fault('unreadable', place, message);
        } else if (await this.check(entry.value)) yield entry.value;
      }
      await this.payloads.finish();
      this.coverage.finish();
      await this.checkSource();
    } finally {
      for (const part of [this.streams, this.coverage, this.payloads, this.promises]) part.close();
    }
  }

  /** Complete once `soundEntries` has ended. */
  report(): Report {
    return this.findings.report(this.source.keyring.logId, fingerprintOf(this.source.keyring));
  }

  /**
   * Checks what no single event shows: where the keys came from, whether the seal's key was in force, and whether the
   * log's host knows of lost events.
   */
  private async checkSource(): Promise<void> {
    const { findings, source } = this;
    const end = { number: findings.counts.events };
    const seal = source.exported?.seal;
    if (seal) this.retirements.checkKeyInForce(seal, end);
    this.retirements.finish();
    const { lost, lostStreams } = (await source.findLosses?.()) ?? seal?.data ?? {};
    if (Array.isArray(lostStreams))
      for (const stream of lostStreams) findings.damagedStreams.add(String(stream));
    if (typeof lost === 'string') findings.fault('events_missing', end, `The log has lost events: ${lost}.`);
    if (source.vouchesForItself) {
      const message =
        "Only the export's own keys vouch for it, and a forger could have chosen those. Get keys/keyring.json from the log's operator, and pass it with --keys.";
      findings.fault('keys_untrusted', { line: 1 }, message);
    }
  }

  private async check(entry: Entry): Promise<boolean> {
    const { findings } = this;
    const { event, number, line } = entry;
    findings.counts.events++;
    let hash: string | undefined;
    let fault: string | undefined = 'it does not have the form of an event';
    try {
      hash = hashIfWellFormed(entry);
      if (hash) fault = findAuthenticityFault(entry, hash, this.source.keyring, signersOf(event));
    } catch {
      // JSON can hold what has no canonical form, such as the number 1e999.
    }
    const hasStream = typeof event.stream === 'string';
    const place = hasStream ? placeOf(entry) : { number, line };
    // A later format need not have the form that this release knows.
    const hasLaterFormat = event.format > FORMAT_VERSION;
    const hasNewerType = fault && hash && !hasLaterFormat && isFromNewerRelease(event, this.source.keyring);
    if (hasNewerType && this.retirements.isVoid(event)) {
      // It is void, and is reported as that.
      fault = undefined;
    } else if (hasLaterFormat || hasNewerType) {
      findings.fault('newer_release', place, 'It was written by a newer release. Verify with that release.');
    } else if (isUnreadable(event)) {
      findings.fault('unreadable', place, 'It is not a Countersign event.');
    } else if (fault) {
      findings.fault('not_authentic', place, `It was edited or forged: ${fault}.`);
    }
    const counts = !fault && this.retirements.checkKeyInForce(event, placeOf(entry));
    if (counts) this.retirements.note(entry);
    if (counts) await this.passkeys.check(entry).catch((error: unknown) => this.reportBroken(entry, error));
    await this.coverage.add(entry, hash ?? '', counts);
    if (!hasStream) return false;

    const known = this.streams.get(event.stream);
    if (!known) findings.counts.streams++;
    let next: StreamState = { ...known, isBroken: true };
    if (!fault && hash)
      next = counts ? this.follow(known ?? {}, entry, hash) : this.passOver(known ?? {}, entry, hash);
    this.streams.set(event.stream, next);
    // A damaged stream of stops must not hide the stops that are authentic.
    return counts && (!next.isBroken || operationIdOfStream(event.stream) === undefined);
  }

  private reportBroken(entry: Entry, error: unknown): void {
    this.findings.fault('broken_lifecycle', placeOf(entry), `It is signed, but ${messageOf(error)}.`);
  }

  /** Undefined if the event is out of place, which is then reported. */
  private chain({ end = CHAIN_START }: StreamState, entry: Entry, hash: string, isVoid: boolean) {
    const { event } = entry;
    const chained = extendChain(event.stream, end, { event, hash, isVoid });
    if (chained.ok) return chained.value;
    this.findings.fault(
      'out_of_place',
      placeOf(entry),
      `An event was removed, repeated or moved: ${chained.reason}.`,
    );
    return undefined;
  }

  /** A void event is only a link in the chain. Its payload is erased with no record. */
  private passOver(known: StreamState, entry: Entry, hash: string): StreamState {
    const end = known.isBroken ? undefined : this.chain(known, entry, hash, true);
    return end ? { ...known, end } : { ...known, isBroken: true };
  }

  private follow(known: StreamState, entry: Entry, hash: string): StreamState {
    const { event } = entry;
    const heldPayloads = this.payloads.add(entry, known.heldPayloads ?? []);
    const broken = { isBroken: true, heldPayloads };
    try {
      this.promises.note(entry, hash);
    } catch (error) {
      this.reportBroken(entry, error);
    }
    if (event.type === 'TargetTaken') this.checkHolder(entry);
    const end = known.isBroken ? undefined : this.chain(known, entry, hash, false);
    if (!end) return broken;
    const next = { end, heldPayloads };
    if (operationIdOfStream(event.stream) === undefined) return next;
    try {
      return { ...next, watched: this.promises.follow(known.watched ?? UNWATCHED, entry) };
    } catch (error) {
      this.reportBroken(entry, error);
      return broken;
    }
  }

  /**
   * A target's stream names each write that took it. That reveals a missing operation even if all its events were
   * removed.
   */
  private checkHolder(entry: Entry): void {
    const taker = (entry.event.data.holders as unknown as Holders).at(-1);
    const stream = taker && streamOfProposal(taker.proposalId);
    if (stream === undefined || this.streams.get(stream)) return;
    this.findings.damagedStreams.add(stream);
    this.findings.fault(
      'events_missing',
      placeOf(entry),
      `It refers to the stream ${stream}, which is missing.`,
    );
  }
}

export async function verify(source: Source, options?: VerifyOptions): Promise<Report> {
  const verification = new Verification(source, options);
  const entries = verification.soundEntries();
  while (!(await entries.next()).done);
  return verification.report();
}
