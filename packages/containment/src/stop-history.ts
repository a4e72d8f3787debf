import { IntegrityError, isDrill, liftedStopOf, STOPS } from '@countersign/core';
import type { Recorded, Stop, StopEvent, StopLifted, StopSet } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import { pace } from '@countersign/process';

const SLICE_SIZE = 100;
/** A page ends early once it has read so many events, as it must where thousands of drills lie between two stops. */
const MAX_EVENTS_PER_PAGE = 2000;

export interface PastStop {
  readonly stop: Stop;
  /** That of the event which lifted it. */
  readonly revision: number;
}

interface HistoryQuery {
  readonly kind: 'stops' | 'drills';
  /** The revision to read back from. By default it is the last. */
  readonly from?: number;
  readonly limit: number;
}

interface HistoryPage {
  readonly items: readonly PastStop[];
  /** Present if there are older events: where to go on, and the time that this page has read back to. */
  readonly next?: { readonly from: number; readonly timeMs: number };
}

const lastRevisionOf = async (reader: LogReader) => (await reader.fold(STOPS)).head?.revision ?? -1;

/** The event that set the stop, without its payload. It is usually among the events that were read with the lifting. */
async function findSetting(
  reader: LogReader,
  lifting: Recorded<StopLifted>,
  near: readonly Recorded<StopEvent>[],
): Promise<Recorded<StopSet>> {
  const { stopId, reasonRevision } = lifting.data;
  const isSetting = (event: { readonly type: string; readonly data: object }): event is Recorded<StopSet> =>
    event.type === 'StopSet' && 'stopId' in event.data && event.data.stopId === stopId;
  const nearby = near.find(isSetting);
  if (nearby) return nearby;
  const { name } = reader.locate(STOPS);
  const revision =
    reasonRevision ?? (await reader.voids.findLastCounting(name, lifting.revision, isSetting))?.revision;
  const setting =
    revision === undefined ? undefined : (await reader.between(STOPS, revision, revision)).find(isSetting);
  if (!setting) throw new IntegrityError(name, lifting.revision, 'it lifts a stop that was not set');
  return setting;
}

async function loadPastStop(
  reader: LogReader,
  setting: Recorded<StopSet>,
  lifting: Recorded<StopLifted>,
): Promise<PastStop> {
  const whole = (await reader.cited(STOPS, setting)) as Recorded<StopSet>;
  return { stop: liftedStopOf(whole, lifting), revision: lifting.revision };
}

/** The stops or drills that were lifted, the last to be lifted first. A page costs the same however long the log is. */
export async function readStopHistory(
  reader: LogReader,
  { kind, from = Infinity, limit }: HistoryQuery,
): Promise<HistoryPage> {
  const items: PastStop[] = [];
  const start = Math.min(from, await lastRevisionOf(reader));
  for (let end = start; end >= 0; end -= SLICE_SIZE) {
    const events = await reader.between(STOPS, Math.max(0, end - SLICE_SIZE + 1), end);
    for (const event of events.toReversed()) {
      const next = { from: event.revision, timeMs: event.timeMs };
      if (start - event.revision >= MAX_EVENTS_PER_PAGE) return { items, next };
      if (event.type !== 'StopLifted') continue;
      const setting = await findSetting(reader, event, events);
      if (isDrill(setting.data) !== (kind === 'drills')) continue;
      if (items.length === limit) return { items, next };
      items.push(await loadPastStop(reader, setting, event));
    }
    await pace();
  }
  return { items };
}

/** The stop that was lifted at this revision, however long ago. */
export async function loadStopLiftedAt(reader: LogReader, revision: number): Promise<Stop | undefined> {
  if (revision > (await lastRevisionOf(reader))) return undefined;
  const [event] = await reader.between(STOPS, revision, revision);
  if (event?.type !== 'StopLifted') return undefined;
  return (await loadPastStop(reader, await findSetting(reader, event, []), event)).stop;
}
