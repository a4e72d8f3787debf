import { entryAt, eventAt } from '../../packages/store/src/placement.ts';

const positionOf = (index) => String(index).padStart(12, '0');
const indexAfter = (position) => (position === undefined ? 0 : Number(position) + 1);

/** Throws for a record that is not an event. */
const checked = (stored) => eventAt(stored.event, stored.event) && stored;

/** What the store holds. Each change is whole and instant. */
export class ModelLog {
  entries = [];
  streams = new Map();
  waiters = new Set();

  constructor(onAppended = () => undefined) {
    this.onAppended = onAppended;
  }

  streamOf(name) {
    return this.streams.get(name) ?? [];
  }

  append(events, writer) {
    const { stream: name, revision } = events[0].event;
    const stream = this.streamOf(name);
    if (revision !== stream.length) {
      const isRepeat = events.every(({ event }) => stream[event.revision]?.event.id === event.id);
      return isRepeat ? 'appended' : 'conflict';
    }
    this.streams.set(name, stream);
    // As in a real store, what is read back is not the writer's own object.
    for (const stored of JSON.parse(JSON.stringify(events))) {
      stream.push(stored);
      const place = { stream: name, revision: stream.length - 1 };
      this.entries.push(entryAt(positionOf(this.entries.length), place, stored.event));
      this.onAppended(stored, writer);
    }
    for (const wake of this.waiters) wake();
    return 'appended';
  }

  readAll(after, limit = Infinity) {
    return this.entries.slice(indexAfter(after), indexAfter(after) + limit);
  }

  readAllBefore(before, limit) {
    const end = before === undefined ? this.entries.length : Number(before);
    return this.entries.slice(Math.max(0, end - limit), end).reverse();
  }

  /** Calls back once, as soon as there is an entry after the position or the signal aborts. */
  whenPast(position, signal, callBack) {
    if (this.entries.length > indexAfter(position)) return callBack();
    const wake = () => {
      this.waiters.delete(wake);
      signal.onabort = null;
      callBack();
    };
    this.waiters.add(wake);
    signal.onabort = wake;
  }
}

/** The `EventStore` port over a log. `line` carries each call there and back, and may delay or fail it. */
export function connectStore(log, line) {
  return {
    // One call for each run, as on EventStoreDB, so that faults can come between them.
    async append(...runs) {
      for (const events of runs)
        if ((await line.append(events, (writer) => log.append(events, writer))) === 'conflict')
          return 'conflict';
      return 'appended';
    },
    read: (stream, fromRevision = 0, _previousId?, { limit = Infinity, withoutPayloads = false } = {}) =>
      line.read(() =>
        log
          .streamOf(stream)
          .slice(fromRevision, fromRevision + limit)
          .map(checked)
          .map((stored) => (withoutPayloads ? { event: stored.event } : stored)),
      ),
    entryAt: (stream, revision) =>
      line.read(() =>
        log.entries.find(({ event }) => event.stream === stream && event.revision === revision),
      ),
    findLoss: () => Promise.resolve(undefined),
    markAsUnfinishedCopy: async (isUnfinished) => void (log.isUnfinishedCopy = isUnfinished),
    isUnfinishedCopy: async () => log.isUnfinishedCopy ?? false,
    readLast: (stream) => line.read(() => log.streamOf(stream).slice(-1).map(checked)[0]),
    readAll: (after, limit) => line.read(() => log.readAll(after, limit)),
    readAllBefore: (before, limit) => line.read(() => log.readAllBefore(before, limit)),
    attachPayloads: (events) =>
      line.read(() => events.map(({ stream, revision }) => log.streamOf(stream)[revision])),
    head: () => line.read(() => log.entries.at(-1)?.position),
    async *tail(after, signal) {
      while (!signal.aborted) {
        await new Promise((resolve) => log.whenPast(after, signal, () => line.notify(resolve)));
        const entries = log.readAll(after);
        after = entries.at(-1)?.position ?? after;
        if (entries.length > 0) yield entries;
      }
    },
    erasePayloads: (events) =>
      line.read(() => {
        for (const event of events) log.streamOf(event.stream)[event.revision] = { event };
      }),
    close: () => Promise.resolve(),
  };
}
