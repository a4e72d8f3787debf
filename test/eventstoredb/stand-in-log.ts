import { EventEmitter } from 'node:events';

/** What the server's log spends on a record besides its data. It leaves the gaps that real positions have. */
const RECORD_OVERHEAD_BYTES = 97;
const LARGEST_REVISION = 2n ** 63n - 1n;
const MAX_RECENT_IDS = 100_000;

/** The memory of the EventStoreDB stand-in: streams, `$all`, and the server's rules for an append. */
export class StandInLog extends EventEmitter {
  /** In `$all` order. Deleted streams' records stay until a scavenge. */
  records = [];
  private streams = new Map();
  private recentIds = new Map();
  private nextPosition = 0;
  /** Where scavenged records began. A read may still start there. */
  private scavenged = new Set();

  constructor() {
    super();
    this.setMaxListeners(0);
    this.reset();
  }

  /** As a server that lost its disk. Even a new one holds system records. */
  reset() {
    this.records = [];
    this.streams.clear();
    this.recentIds.clear();
    this.scavenged.clear();
    this.nextPosition = 0;
    this.writeSystemRecord('$user-admin', '$UserCreated');
  }

  private streamNamed(name) {
    if (!this.streams.has(name))
      this.streams.set(name, { records: [], firstVisible: 0, isTombstoned: false });
    return this.streams.get(name);
  }

  private write(name, events) {
    const stream = Object.assign(this.streamNamed(name), { isSoftDeleted: false });
    const { records } = stream;
    for (const event of events) {
      const record = { ...event, stream: name, revision: records.length, position: this.nextPosition };
      this.nextPosition += RECORD_OVERHEAD_BYTES + event.data.length + event.metadata.length;
      records.push(record);
      this.records.push(record);
      this.recentIds.set(`${name}/${event.id}`, record);
      if (this.recentIds.size > MAX_RECENT_IDS) this.recentIds.clear();
    }
    if (stream.maxCount)
      stream.firstVisible = Math.max(stream.firstVisible, records.length - stream.maxCount);
    this.emit('written');
    return records.at(-1);
  }

  private writeSystemRecord(name, type, json?) {
    const empty = new Uint8Array();
    const event = {
      id: crypto.randomUUID(),
      type,
      contentType: json ? 'application/json' : 'application/octet-stream',
    };
    return this.write(name, [
      { ...event, data: json ? new TextEncoder().encode(json) : empty, metadata: empty },
    ]);
  }

  /** `expected` is a revision, `no_stream` or `any`. Gives `{ last }`, `{ conflictAt }` or `{ isDeleted }`. */
  append(name, expected, events) {
    const { records = [], isSoftDeleted = false, isTombstoned = false } = this.streams.get(name) ?? {};
    if (isTombstoned) return { isDeleted: true };
    const current = records.length - 1;
    const conflict = { conflictAt: current };
    if (expected === 'any') {
      const known = events.map(({ id }) => this.recentIds.get(`${name}/${id}`));
      if (!known[0]) return { last: this.write(name, events) };
      return known.every(Boolean) ? { last: known.at(-1) } : conflict;
    }
    const after = expected === 'no_stream' ? -1 : expected;
    if (after === current || (expected === 'no_stream' && isSoftDeleted))
      return { last: this.write(name, events) };
    const isRepeat = events.every(({ id }, index) => records[after + 1 + index]?.id === id);
    return isRepeat ? { last: records[after + events.length] } : conflict;
  }

  /** A stream's records, or `missing` or `deleted`. */
  read(name) {
    const stream = this.streams.get(name);
    if (stream?.isTombstoned) return 'deleted';
    if (!stream?.records.length || stream.isSoftDeleted) return 'missing';
    return stream.firstVisible === 0 ? stream.records : stream.records.slice(stream.firstVisible);
  }

  softDelete(name) {
    const stream = this.streamNamed(name);
    Object.assign(stream, { firstVisible: stream.records.length, isSoftDeleted: true });
    this.writeSystemRecord(`$$${name}`, '$metadata', `{"$tb":${LARGEST_REVISION}}`);
  }

  /**
   * Sets metadata that hides a stream's first `count` events. By default those are the ones before a `$tb`, all but the
   * last `$maxCount`, or else all of them, as if they had outlived a `$maxAge`.
   */
  cut(name, metadata, count?) {
    const stream = this.streamNamed(name);
    const { $tb, $maxCount } = metadata;
    stream.firstVisible = count ?? $tb ?? Math.max(stream.records.length - ($maxCount ?? 0), 0);
    stream.maxCount = $maxCount;
    this.writeSystemRecord(`$$${name}`, '$metadata', JSON.stringify(metadata));
  }

  /** Returns a function that puts the server back as it is now, as a copy of its folder would. */
  backUp() {
    const copyOf = ({ records, streams, nextPosition, scavenged }) => ({
      scavenged: new Set(scavenged),
      records: [...records],
      streams: new Map([...streams].map(([name, one]) => [name, { ...one, records: [...one.records] }])),
      nextPosition,
      recentIds: new Map(),
    });
    const saved = copyOf(this);
    return () => void Object.assign(this, copyOf(saved));
  }

  /** Says whether the stream was still there to delete. */
  tombstone(name) {
    if (this.streams.get(name)?.isTombstoned) return false;
    this.writeSystemRecord(name, '$streamDeleted').revision = LARGEST_REVISION;
    this.streams.get(name).isTombstoned = true;
    return true;
  }

  scavenge() {
    const isKept = ({ stream, type, revision }) => {
      const { isTombstoned, firstVisible } = this.streams.get(stream);
      return type === '$streamDeleted' || (!isTombstoned && revision >= firstVisible);
    };
    for (const record of this.records) if (!isKept(record)) this.scavenged.add(record.position);
    this.records = this.records.filter(isKept);
  }

  /** The server cannot tell this of the last record, so it is false there. */
  isInsideRecord(position) {
    const next = this.records[this.indexFrom(position)];
    return next !== undefined && next.position !== position && !this.scavenged.has(position);
  }

  /** The index in `records` of the first one at or after a position. */
  indexFrom(position) {
    let [low, high] = [0, this.records.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.records[middle].position < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
