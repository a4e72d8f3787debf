import {
  findAuthenticityFault,
  findChainFault,
  findVoidCountFault,
  hashEvent,
  messageOf,
  operationIdOfStream,
  streamNamed,
} from '@countersign/core';
import type { Holders, SignedEvent, SignerName, StreamHead } from '@countersign/core';
import { eventSchema, fingerprintOf, payloadSchema } from '../export/format.ts';
import { streamOfProposal } from '../filter.ts';
import { ScratchMap } from '../scratch.ts';
import type { Entry, Source } from '../source.ts';
import { Coverage, type CoverageOptions } from './coverage.ts';
import { Findings, placeOf, type Report } from './findings.ts';
import { MissingPayloads } from './payloads.ts';
import { Promises, UNWATCHED, type Watched } from './promises.ts';
import { Retirements } from './retirements.ts';

export type VerifyOptions = CoverageOptions;

interface StreamState {
  readonly head?: StreamHead;
  /** How many void events it ends with. */
  readonly voidCount?: number;
  /** After one fault, the stream's later events would only repeat it. */
  readonly isBroken?: boolean;
  readonly heldPayloads?: readonly string[];
  readonly watched?: Watched;
}

function signersOf({ stream, type }: SignedEvent): readonly SignerName[] | undefined {
  const signers: Record<string, readonly SignerName[]> = streamNamed(stream)?.kind.signers ?? {};
  return Object.hasOwn(signers, type) ? signers[type] : undefined;
}

/** Nothing, if the entry does not even have the form of an event. */
function hashIfWellFormed({ event, payload }: Entry): string | undefined {
  if (!eventSchema.safeParse(event).success || !payloadSchema.optional().safeParse(payload).success)
    return undefined;
  return hashEvent(event);
}

/** One pass over a log or an export. What it must remember of each stream waits on disk. */
export class Verification {
  private readonly findings = new Findings();
  private readonly streams = new ScratchMap<StreamState>();
  private readonly coverage: Coverage;
  private readonly payloads: MissingPayloads;
  private readonly promises: Promises;
  private readonly retirements: Retirements;

  constructor(
    private readonly source: Source,
    options: VerifyOptions = {},
  ) {
    this.retirements = new Retirements(source.keyring, this.findings);
    this.coverage = new Coverage(source, this.findings, options);
    this.payloads = new MissingPayloads(source.hasPayloads, this.findings);
    this.promises = new Promises(source.keyring, this.findings);
  }

  /** The events that are authentic, in their place and not void, as they are checked. */
  async *soundEntries(): AsyncGenerator<Entry> {
    try {
      for await (const entry of this.source.entries) {
        if ('damage' in entry)
          this.findings.fault('unreadable', { number: entry.number, line: entry.line }, entry.damage);
        else if (await this.check(entry)) yield entry;
      }
      await this.payloads.finish();
      this.coverage.finish();
      await this.checkSource();
    } finally {
      for (const part of [this.streams, this.coverage, this.payloads]) part.close();
    }
  }

  /** Complete once `soundEntries` has ended. */
  report(): Report {
    return this.findings.report(this.source.keyring.logId, fingerprintOf(this.source.keyring));
  }

  /** What no event shows: whose keys these are, whose seal, and what the log's own host knows to be lost. */
  private async checkSource(): Promise<void> {
    const { findings, source } = this;
    const end = { number: findings.counts.events };
    const seal = source.exported?.seal;
    if (seal) this.retirements.admits(seal, end);
    this.retirements.finish();
    const lost = (await source.findLoss?.())?.fault ?? seal?.data.lost;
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
    if (fault) {
      findings.fault(
        'not_authentic',
        hasStream ? placeOf(entry) : { number, line },
        `It was edited or forged: ${fault}.`,
      );
    }
    const counts = !fault && this.retirements.admits(event, placeOf(entry));
    if (counts) this.retirements.note(entry);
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

  private isMisplaced(entry: Entry, fault: string | undefined): boolean {
    if (fault)
      this.findings.fault(
        'out_of_place',
        placeOf(entry),
        `An event was removed, repeated or moved: ${fault}.`,
      );
    return fault !== undefined;
  }

  /** A void event is only a link in the chain. Its payload is erased with no record. */
  private passOver(known: StreamState, entry: Entry, hash: string): StreamState {
    const { event } = entry;
    if (known.isBroken || this.isMisplaced(entry, findChainFault(event, event.stream, known.head)))
      return { ...known, isBroken: true };
    return { ...known, head: { revision: event.revision, hash }, voidCount: (known.voidCount ?? 0) + 1 };
  }

  private follow(known: StreamState, entry: Entry, hash: string): StreamState {
    const { event } = entry;
    const heldPayloads = this.payloads.add(entry, known.heldPayloads ?? []);
    const broken = { isBroken: true, heldPayloads };
    this.promises.note(entry);
    if (event.type === 'TargetTaken') this.checkHolder(entry);
    if (known.isBroken) return broken;
    const misplaced =
      findChainFault(event, event.stream, known.head) ?? findVoidCountFault(event, known.voidCount ?? 0);
    if (this.isMisplaced(entry, misplaced)) return broken;
    const next = { head: { revision: event.revision, hash }, heldPayloads };
    if (operationIdOfStream(event.stream) === undefined) return next;
    try {
      return { ...next, watched: this.promises.follow(known.watched ?? UNWATCHED, entry) };
    } catch (error) {
      this.findings.fault('broken_lifecycle', placeOf(entry), `It is signed, but ${messageOf(error)}.`);
      return broken;
    }
  }

  /** A write leaves its id with its target, which names its operation even if every event of that is gone. */
  private checkHolder(entry: Entry): void {
    const taker = (entry.event.data.holders as unknown as Holders).at(-1);
    const stream = taker && streamOfProposal(taker.proposalId);
    if (stream === undefined || this.streams.get(stream)) return;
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
