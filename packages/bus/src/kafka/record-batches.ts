import { DECOMPRESSORS, MAX_BATCH_BYTES } from './decompress/index.ts';

/** Where the fields that we need stand in a record batch (message format 2). */
const FIELD_OFFSETS = {
  length: 8,
  afterLength: 12,
  attributes: 21,
  lastOffsetDelta: 23,
  producerId: 43,
  count: 57,
  records: 61,
};
/** Reading more at once would hold up heartbeats. Producers put at most some thousands in a batch. */
const MAX_BATCH_RECORDS = 50_000;
const COMPRESSION_MASK = 0x07;
const TRANSACTIONAL_FLAG = 0x10;
const CONTROL_FLAG = 0x20;

/** The reader of Kafka's wire types inside kafkajs. */
export interface WireReader {
  readInt8(): number;
  readVarInt(): number;
  readVarLong(): unknown;
  readVarIntBytes(): Buffer | null;
}

export interface FetchedRecord {
  readonly offset: string;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  /** Set on the one record that stands for a whole batch which could not be opened. */
  readonly unreadableBatch?: { readonly firstOffset: string; readonly cause: string };
}

type OpenReader = (bytes: Buffer) => WireReader;

function readBatch(batch: Buffer, openReader: OpenReader): { records: FetchedRecord[]; sizeBytes: number } {
  const firstOffset = batch.readBigInt64BE(0);
  const attributes = batch.readInt16BE(FIELD_OFFSETS.attributes);
  const offsetAt = (delta: number) => String(firstOffset + BigInt(delta));
  // kafkajs needs these to hide aborted transactions and their markers.
  const context = {
    isControlRecord: (attributes & CONTROL_FLAG) !== 0,
    batchContext: {
      producerId: String(batch.readBigInt64BE(FIELD_OFFSETS.producerId)),
      inTransaction: (attributes & TRANSACTIONAL_FLAG) !== 0,
    },
  };
  try {
    const count = batch.readInt32BE(FIELD_OFFSETS.count);
    if (count > MAX_BATCH_RECORDS) throw new RangeError('Too many records.');
    const body = DECOMPRESSORS[attributes & COMPRESSION_MASK]?.(batch.subarray(FIELD_OFFSETS.records));
    if (!body) throw new RangeError('Unknown compression.');
    const reader = openReader(body);
    const records = Array.from({ length: count }, () => {
      const bytes = reader.readVarIntBytes();
      if (!bytes?.length) throw new RangeError('A record is missing.');
      const record = openReader(bytes);
      record.readInt8(); // attributes
      record.readVarLong(); // time
      const offset = offsetAt(record.readVarInt());
      return { ...context, offset, key: record.readVarIntBytes(), value: record.readVarIntBytes() };
    });
    return { records, sizeBytes: body.length };
  } catch {
    const cause = `its batch is damaged, or expands to more than ${MAX_BATCH_BYTES} bytes or ${MAX_BATCH_RECORDS} records`;
    const offset = offsetAt(batch.readInt32BE(FIELD_OFFSETS.lastOffsetDelta));
    const unreadableBatch = { firstOffset: offsetAt(0), cause };
    const marker = { ...context, offset, key: null, value: null, unreadableBatch };
    return { records: [marker], sizeBytes: MAX_BATCH_BYTES };
  }
}

/**
 * Reads the records that a fetch returned for one partition, without their headers and times. Batches beyond our
 * size limits, or cut off by the broker, are left for the next fetch.
 */
export function readRecordBatches(bytes: Buffer, openReader: OpenReader): FetchedRecord[] {
  const batches: FetchedRecord[][] = [];
  let roomBytes = MAX_BATCH_BYTES;
  let roomRecords = MAX_BATCH_RECORDS;
  for (let start = 0; roomBytes > 0 && roomRecords > 0 && start + FIELD_OFFSETS.records <= bytes.length;) {
    const end = start + FIELD_OFFSETS.afterLength + bytes.readUInt32BE(start + FIELD_OFFSETS.length);
    if (end > bytes.length) break;
    const { records, sizeBytes } = readBatch(bytes.subarray(start, end), openReader);
    batches.push(records);
    roomBytes -= sizeBytes;
    roomRecords -= records.length;
    start = end;
  }
  return batches.flat();
}
