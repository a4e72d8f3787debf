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
    this.nextPosition = 0;
    this.writeSystemRecord('$user-admin', '$UserCreated');
  }

  private write(name, events) {
    if (!this.streams.has(name))
      this.streams.set(name, { records: [], firstVisible: 0, isTombstoned: false });
    const { records } = Object.assign(this.streams.get(name), { isSoftDeleted: false });
    for (const event of events) {
      const record = { ...event, stream: name, revision: records.length, position: this.nextPosition };
      this.nextPosition += RECORD_OVERHEAD_BYTES + event.data.length + event.metadata.length;
      records.push(record);
      this.records.push(record);
      this.recentIds.set(`${name}/${event.id}`, record);
      if (this.recentIds.size > MAX_RECENT_IDS) this.recentIds.clear();
    }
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
    if (!stream || stream.isSoftDeleted) return 'missing';
    return stream.firstVisible === 0 ? stream.records : stream.records.slice(stream.firstVisible);
  }

  softDelete(name) {
    const stream = this.streams.get(name);
    Object.assign(stream, { firstVisible: stream.records.length, isSoftDeleted: true });
    this.writeSystemRecord(`$$${name}`, '$metadata', `{"$tb":${LARGEST_REVISION}}`);
  }

  /** Sets metadata that hides a stream's first `count` events: a `$tb`, or a `$maxAge` that they have outlived. */
  cut(name, metadata, count = metadata.$tb ?? this.streams.get(name).records.length) {
    this.streams.get(name).firstVisible = count;
    this.writeSystemRecord(`$$${name}`, '$metadata', JSON.stringify(metadata));
  }

  /** Returns a function that puts the server back as it is now, as a copy of its folder would. */
  backUp() {
    const copyOf = ({ records, streams, nextPosition }) => ({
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
    this.records = this.records.filter(isKept);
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
