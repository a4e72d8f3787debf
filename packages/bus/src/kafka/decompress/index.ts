import { gunzipSync } from 'node:zlib';
import { lz4 } from './lz4.ts';
import { snappy } from './snappy.ts';
import { zstd } from './zstd.ts';

/** The most that one batch may expand to. Producers keep theirs near 1 MB unless told otherwise. */
export const MAX_BATCH_BYTES = 8 * 1024 * 1024;

/** By the number that a batch's attributes give. Each throws rather than pass `MAX_BATCH_BYTES`. */
export const DECOMPRESSORS: readonly ((bytes: Buffer) => Buffer)[] = [
  (bytes) => bytes,
  (bytes) => gunzipSync(bytes, { maxOutputLength: MAX_BATCH_BYTES }),
  (bytes) => snappy(bytes, MAX_BATCH_BYTES),
  (bytes) => lz4(bytes, MAX_BATCH_BYTES),
  (bytes) => zstd(bytes, MAX_BATCH_BYTES),
];
