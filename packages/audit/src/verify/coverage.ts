import {
  CHECKPOINTS,
  EMPTY_TALLY,
  extendTally,
  findAuthenticityFault,
  hashEvent,
  InputError,
  lineageOf,
} from '@countersign/core';
import type { Checkpoint, SignedEvent, Tally } from '@countersign/core';
import { pace } from '@countersign/process';
import { SEAL, SEAL_SIGNERS } from '../export/format.ts';
import { ScratchMap } from '../scratch.ts';
import type { Entry, Source } from '../source.ts';
import { placeOf, type Findings } from './findings.ts';

export interface CoverageOptions {
  /** A checkpoint that was kept apart from the log. */
  readonly checkpoint?: SignedEvent;
  readonly allowUnsealed?: boolean;
}

const tallyIn = ({ data }: SignedEvent) => data as unknown as Tally;

function describeDifference(expected: number, found: number): string {
  if (found === expected) return 'they were changed or reordered';
  return found < expected
    ? `${expected - found} of them are missing`
    : `${found - expected} more were put in`;
}

/** Checks what no single stream shows: that the log as a whole is what was counted and signed. */
export class Coverage {
  /** The ids and hashes of the events that no checkpoint has counted yet. */
  private readonly uncounted = new ScratchMap<[id: string, hash: string]>();
  private uncoveredCount = 0;
  private counted = EMPTY_TALLY;
  /** The same events as they are in this log, whatever was signed. */
  private found = EMPTY_TALLY;
  private tally = EMPTY_TALLY;
  private lastNumber = 0;

  constructor(
    private readonly source: Source,
    private readonly findings: Findings,
    private readonly options: CoverageOptions,
  ) {
    const { checkpoint } = options;
    const fault = checkpoint && this.findSignatureFault(checkpoint);
    if (fault) throw new InputError(`The given checkpoint cannot be trusted: ${fault}.`);
    if (checkpoint && !source.isWhole)
      throw new InputError('A checkpoint says nothing about a filtered export.');
  }

  private findSignatureFault(event: SignedEvent): string | undefined {
    const signers = {
      CheckpointSigned: CHECKPOINTS.kind.signers.CheckpointSigned,
      [SEAL.type]: SEAL_SIGNERS,
    };
    const permitted = new Map(Object.entries(signers)).get(event.type);
    return findAuthenticityFault({ event }, hashEvent(event), this.source.keyring, permitted);
  }

  async add(entry: Entry, hash: string, isAuthentic: boolean): Promise<void> {
    const { event } = entry;
    this.tally = extendTally(this.tally, hash);
    this.checkNumber(entry);
    if (!this.source.isWhole) return;
    if (isAuthentic && lineageOf(event.stream) === CHECKPOINTS.name) await this.checkCheckpoint(entry);
    else this.uncoveredCount++;
    this.uncounted.set(String(this.tally.count), [event.id, hash]);

    const kept = this.options.checkpoint && tallyIn(this.options.checkpoint);
    if (kept?.count === this.tally.count && kept.hash !== this.tally.hash) {
      const message = `The first ${kept.count} events are not the ones that the given checkpoint counted.`;
      this.findings.fault('checkpoint_mismatch', placeOf(entry), message);
    }
  }

  /** Numbers are not signed. They only help to locate a fault that a checkpoint or the seal would reveal anyway. */
  private checkNumber(entry: Entry): void {
    const [{ number }, expected] = [entry, this.lastNumber + 1];
    this.lastNumber = Math.max(number, this.lastNumber);
    if (number < expected) {
      this.findings.fault('out_of_place', placeOf(entry), `It stands after event ${expected - 1}.`);
    } else if (number > expected && this.source.isWhole) {
      const which =
        number === expected + 1 ? `Event ${expected} is` : `Events ${expected} to ${number - 1} are`;
      this.findings.fault('events_missing', placeOf(entry), `${which} missing before this one.`);
    }
  }

  /**
   * Each checkpoint is checked starting from the signed one before it, so one fault does not fail all later
   * checkpoints.
   */
  private async checkCheckpoint(entry: Entry): Promise<void> {
    const checkpoint = entry.event.data as unknown as Checkpoint;
    // The first checkpoint of a successor counts from the start of the log.
    const isFirst = entry.event.revision === 0;
    const from = isFirst ? EMPTY_TALLY : this.counted;
    let tally = isFirst ? this.found : from;
    for (const [key, [id, hash]] of this.uncounted.entries()) {
      this.uncounted.delete(key);
      [tally, this.found] = [extendTally(tally, hash), extendTally(this.found, hash)];
      this.uncoveredCount = this.tally.count - 1 - Number(key);
      if (id === checkpoint.lastEventId) break;
      await pace();
    }
    this.counted = checkpoint;
    this.findings.counts.checkpoints++;
    if (tally.count === checkpoint.count && tally.hash === checkpoint.hash) return;
    const difference = describeDifference(checkpoint.count, tally.count);
    const message = `This checkpoint counted events ${from.count + 1} to ${checkpoint.count}, and ${difference}.`;
    this.findings.fault('checkpoint_mismatch', placeOf(entry), message);
  }

  finish(): void {
    const { findings, tally, source } = this;
    const keptCount = this.options.checkpoint ? tallyIn(this.options.checkpoint).count : 0;
    if (keptCount > tally.count) {
      const message = `The log ends here, but the given checkpoint counted ${keptCount} events: ${keptCount - tally.count} are missing.`;
      findings.fault('cut_off', { number: this.lastNumber }, message);
    }
    if (!source.isWhole) findings.gap('filtered', tally.count);
    if (source.exported) this.checkSeal(source.exported);
    else findings.gap('uncovered', Math.min(this.uncoveredCount, tally.count - keptCount));
  }

  private checkSeal({ seal, headerHash }: NonNullable<Source['exported']>): void {
    const { findings, tally } = this;
    const end = { number: this.lastNumber };
    const fault = seal && this.findSignatureFault(seal);
    if (seal === undefined) {
      findings.fault('cut_off', end, 'The export was cut off after this: its last line is missing.');
    } else if (seal === null && this.options.allowUnsealed) {
      findings.gap('unsealed', tally.count);
    } else if (seal === null) {
      const message =
        'Nobody sealed this export, so it may have been shortened. To accept that, pass --allow-unsealed.';
      findings.fault('seal_mismatch', end, message);
    } else if (fault) {
      findings.fault('seal_mismatch', end, `The seal cannot be trusted: ${fault}.`);
    } else if (seal.data.headerHash !== headerHash) {
      findings.fault('seal_mismatch', { line: 1 }, 'The header was changed.');
    } else if (tallyIn(seal).hash !== tally.hash) {
      const { count } = tallyIn(seal);
      findings.fault(
        'seal_mismatch',
        end,
        `The seal counted ${count} events, and ${describeDifference(count, tally.count)}.`,
      );
    }
  }

  close(): void {
    this.uncounted.close();
  }
}
