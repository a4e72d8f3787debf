import {
  acceptedRowsIn,
  findSignatureFault,
  hashUnverified,
  ifDamaged,
  judgeMissingRows,
  LostEventsError,
  LostStreamError,
  MissingRowsError,
  NO_ROWS_ACCEPTED,
  RolledBackError,
  TRUST,
} from '@countersign/core';
import type { AcceptedRows, EventMark, Keyring, RowSurvey, RowVerdict } from '@countersign/core';
import { pace } from '@countersign/process';
import type { EventStore } from '@countersign/store';
import { DamagedStreams } from './damaged-streams.ts';
import { Turns } from './turns.ts';

const SURVEY_PAGE_SIZE = 500;
const NO_ROW_MISSING: RowSurvey = { missingRows: 0, lacking: new Map() };
const NONE_DELETED: ReadonlySet<string> = new Set();

/** What a witness remembers for this. */
interface Memory {
  /** The last event that was seen in each stream, in the order of the streams' names. */
  endsAfter(stream: string, limit: number): Promise<EventMark[]>;
  noteDeleted(streams: ReadonlySet<string>): void;
}

/**
 * Tells a loss that is confined to some streams from one that may reach the whole log. A loss is confined only if the
 * store itself shows that someone deleted or overwrote those very events, which no rollback does.
 */
export class Losses {
  readonly damage = new DamagedStreams();
  private readonly turns = new Turns();
  private deleted = NONE_DELETED;
  private surveyed = NO_ROW_MISSING;
  /** A count of missing rows that has been found to hold nothing else back. */
  private explainedRowCount = 0;

  constructor(
    private readonly store: EventStore,
    private readonly keyring?: Keyring,
    private readonly memory?: Memory,
  ) {}

  /** Notes the streams that the store shows to have lost events, and returns any loss that holds back the whole log. */
  async find(suspects?: readonly string[]): Promise<LostEventsError | undefined> {
    if (this.store.findDeletedStreams) await this.findDeleted(suspects);
    const loss = await this.store.findLoss();
    if (loss || !this.store.countMissingRows) return loss;
    const count = await this.store.countMissingRows();
    if (count === this.explainedRowCount && (count > 0 || this.surveyed.missingRows === 0)) return undefined;
    if (count === 0 || count !== (await this.acceptedRows()).count) {
      const { verdict, missingRows } = await this.surveyRows({ recentCount: count });
      if (verdict === 'unknown') return new MissingRowsError(missingRows);
      if (verdict === 'rolled_back')
        return new RolledBackError('more events are gone than rows were deleted');
    }
    this.explainedRowCount = count;
    return undefined;
  }

  /** Whether the loss of this event says nothing against the rest of the log. */
  async isConfined({ stream, revision }: LostEventsError): Promise<boolean> {
    if (stream === '') return false;
    if ((await this.findDeleted([stream])).has(stream)) return true;
    if (await this.isOverwritten(stream, revision)) return true;
    await this.surveyRows();
    return this.damage.lossOf(stream) !== undefined;
  }

  /** After a rollback another event may stand in a lost one's place, but it is then validly signed. */
  private async isOverwritten(stream: string, revision: number): Promise<boolean> {
    const entry = await this.store.entryAt(stream, revision);
    if (!entry || entry.isMisplaced) return entry !== undefined;
    const { keyring } = this;
    return !!keyring && findSignatureFault(entry.event, hashUnverified(entry.event), keyring) !== undefined;
  }

  private async findDeleted(suspects?: readonly string[]): Promise<ReadonlySet<string>> {
    const deleted = (await this.store.findDeletedStreams?.(suspects)) ?? NONE_DELETED;
    if (deleted === this.deleted) return deleted;
    this.deleted = deleted;
    this.memory?.noteDeleted(deleted);
    const what = (stream: string) => `the stream ${stream} was deleted, cut short or set to expire`;
    this.damage.setLosses([...deleted].map((stream) => new LostStreamError(what(stream), stream)));
    return deleted;
  }

  /** The acceptance is not verified. That is safe, because nothing is signed while `trust` holds a forged event. */
  private acceptedRows(): Promise<AcceptedRows> {
    return this.store
      .read(TRUST.name)
      .then((events) => acceptedRowsIn(events.map(({ event }) => event)))
      .catch(ifDamaged(() => NO_ROWS_ACCEPTED));
  }

  /**
   * Finds which streams the missing rows belonged to. That visits every stream, so it is repeated only if their count has
   * changed. The rows are counted first, unless a `recentCount` shows no change.
   */
  surveyRows({ afresh = false, recentCount = NaN } = {}): Promise<
    RowSurvey & { verdict: RowVerdict; accepted: AcceptedRows }
  > {
    return this.turns.take('survey', async () => {
      const isCurrent = recentCount === this.surveyed.missingRows;
      for (let isStale = afresh; !isCurrent; isStale = false) {
        // The count is taken again after a survey, since rows may have been deleted during it.
        const missingRows = (await this.store.countMissingRows?.(true)) ?? 0;
        if (missingRows === this.surveyed.missingRows && !isStale) break;
        this.surveyed =
          missingRows === 0 ? NO_ROW_MISSING : { missingRows, lacking: await this.findLacking() };
      }
      const { surveyed } = this;
      const accepted = surveyed.missingRows > 0 ? await this.acceptedRows() : NO_ROWS_ACCEPTED;
      const verdict = judgeMissingRows(surveyed, accepted);
      const streams = verdict === 'rolled_back' ? [] : [...surveyed.lacking.keys()];
      if (this.store.countMissingRows)
        this.damage.setLosses(
          streams.map((stream) => new LostStreamError(`rows of the stream ${stream} were deleted`, stream)),
        );
      return { ...surveyed, verdict, accepted };
    });
  }

  private async findLacking(): Promise<Map<string, number>> {
    const lacking = new Map<string, number>();
    for (let after: string | undefined = ''; after !== undefined;) {
      const ends: EventMark[] = (await this.memory?.endsAfter(after, SURVEY_PAGE_SIZE)) ?? [];
      const counts = (await this.store.countRowsUpTo?.(ends)) ?? [];
      ends.forEach(({ stream, revision }, index) => {
        const lost = revision + 1 - (counts[index] ?? 0);
        if (lost > 0) lacking.set(stream, lost);
      });
      after = ends[SURVEY_PAGE_SIZE - 1]?.stream;
      await pace();
    }
    return lacking;
  }
}
