import { once } from 'node:events';
import { status } from '@grpc/grpc-js';
import { failure, frames, streamDeleted, streamNameOf } from './stand-in-wire.ts';

// What the EventStoreDB stand-in answers to `Streams.Read`, as frames. A failure is thrown as a gRPC status.

const BACKWARDS = 1;
const DEFAULT_SEARCH_WINDOW = 32;

const positionIn = (all) => Number(all.getPosition().getCommitPosition());

export function* readStream(log, options) {
  const [range, count] = [options.getStream(), Number(options.getCount())];
  const name = streamNameOf(range);
  const records = log.read(name);
  if (records === 'deleted') throw streamDeleted(name);
  if (records === 'missing') return yield frames.notFound(name);
  if (records.length === 0) return;
  const from = range.hasEnd() ? Infinity : range.hasStart() ? 0 : Number(range.getRevision());
  const index = Math.max(from - records[0].revision, 0);
  const found =
    options.getReadDirection() === BACKWARDS
      ? records
          .slice(0, index + 1)
          .slice(-count)
          .reverse()
      : records.slice(index, index + count);
  for (const record of found) yield frames.record(record);
}

/** Forwards it includes the record at the position; backwards it begins before it. */
export function* readAll(log, options) {
  const [all, count] = [options.getAll(), Number(options.getCount())];
  if (all.hasPosition() && log.isInsideRecord(positionIn(all)))
    throw failure(status.UNKNOWN, 'Unexpected ReadAllResult: InvalidPosition');
  const index = all.hasEnd() ? log.records.length : all.hasStart() ? 0 : log.indexFrom(positionIn(all));
  const found =
    options.getReadDirection() === BACKWARDS
      ? log.records.slice(Math.max(index - count, 0), index).reverse()
      : log.records.slice(index, index + count);
  for (const record of found) yield frames.record(record);
}

/** Begins after the position. From beyond the log's end it reports caught up, and skips until it gets there. */
export async function* subscribeToAll(log, options, signal, { hasEarlyCheckpoints }) {
  const [all, filter] = [options.getAll(), options.getFilter()];
  const prefixes = filter?.getStreamIdentifier()?.getPrefixList();
  if (!prefixes?.length) throw failure(status.UNIMPLEMENTED, 'The stand-in filters only by stream prefix.');
  if (all.hasPosition() && log.isInsideRecord(positionIn(all)))
    throw failure(status.INVALID_ARGUMENT, 'Trying to read from an invalid position.');
  const interval = filter.getCheckpointintervalmultiplier() * (filter.getMax() || DEFAULT_SEARCH_WINDOW);
  const end = () => log.records.at(-1).position;
  let after = all.hasStart() ? -1 : all.hasEnd() ? end() : positionIn(all);
  let [scanned, isCaughtUp] = [0, false];
  yield frames.confirmation();
  if (hasEarlyCheckpoints) yield frames.checkpoint(end());
  while (!signal.aborted) {
    const record = log.records[log.indexFrom(after + 1)];
    if (record) {
      after = record.position;
      if (prefixes.some((prefix) => record.stream.startsWith(prefix))) yield frames.record(record);
      if (++scanned % interval === 0) yield frames.checkpoint(after);
    } else if (isCaughtUp) {
      await once(log, 'written', { signal });
    } else {
      isCaughtUp = true;
      yield frames.checkpoint(end());
      yield frames.caughtUp();
    }
  }
}
