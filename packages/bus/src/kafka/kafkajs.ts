import { createRequire } from 'node:module';
import type KafkaJs from 'kafkajs';
import { outlastLostBrokers, type ConsumerGroup } from './lost-broker.ts';
import { readRecordBatches, type WireReader } from './record-batches.ts';

// kafkajs gets no more releases, and a package manager's patch would not reach those who install with npm.
// So the faults that matter to us are repaired here, once, as it is loaded.

const TIMEOUT_CHECK_INTERVAL_MS = 1000;

const load = createRequire(import.meta.url);

interface RequestQueue {
  readonly pending: readonly unknown[];
  readonly inflight: Map<number, { sentAt: number; requestTimeout: number; timeoutRequest(): void }>;
  requestTimeoutIntervalId?: NodeJS.Timeout;
  isConnected(): boolean;
  destroy(): void;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
  scheduleRequestTimeoutCheck: (this: RequestQueue) => void;
}

/** Each idle connection re-arms one timer every millisecond, and runs another ten times a second. */
function stopIdleTimers(): void {
  const { prototype } = load('kafkajs/src/network/requestQueue/index.js') as { prototype: RequestQueue };
  const schedule = prototype.scheduleCheckPendingRequests;
  prototype.scheduleCheckPendingRequests = function () {
    if (this.pending.length > 0) schedule.call(this);
  };
  prototype.scheduleRequestTimeoutCheck = function () {
    this.destroy();
    this.requestTimeoutIntervalId = setInterval(() => {
      for (const request of this.inflight.values()) {
        if (Date.now() - request.sentAt > request.requestTimeout) request.timeoutRequest();
      }
      if (!this.isConnected()) this.destroy();
    }, TIMEOUT_CHECK_INTERVAL_MS).unref();
  };
}

/**
 * A batch that kafkajs cannot open stops the consumer before any handler learns where it is, and a codec
 * cannot help, since it is never told the offsets. It also expands a batch without bound, and overflows
 * the stack on one with very many records. The first fetch loads this module, so it is not yet in use.
 */
function replaceBatchReader(): void {
  const Reader = load('kafkajs/src/protocol/decoder.js') as new (bytes: Buffer) => WireReader;
  const path = load.resolve('kafkajs/src/protocol/requests/fetch/v4/decodeMessages.js');
  load(path);
  (load.cache[path] as NodeJS.Module).exports = (response: { readBytes(): Buffer | null }) =>
    readRecordBatches(response.readBytes() ?? Buffer.alloc(0), (bytes) => new Reader(bytes));
}

let loading: Promise<typeof KafkaJs> | undefined;

export function loadKafkaJs(): Promise<typeof KafkaJs> {
  loading ??= import('kafkajs').then(({ default: kafkaJs }) => {
    stopIdleTimers();
    replaceBatchReader();
    outlastLostBrokers(
      (load('kafkajs/src/consumer/consumerGroup.js') as { prototype: ConsumerGroup }).prototype,
    );
    return kafkaJs;
  });
  return loading;
}
