import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import type * as Fzstd from 'fzstd';

/** The most that one batch may expand to. Producers keep theirs near 1 MB unless told otherwise. */
export const MAX_BATCH_BYTES = 8 * 1024 * 1024;
/** The zstd decoder moves its whole window for each block, so a small frame can ask for minutes of work. */
const MAX_ZSTD_MS = 2000;
const MAX_LZ4_RATIO = 256;
/** Java producers wrap snappy blocks in this framing; librdkafka sends one bare block. */
const XERIAL_MARKER = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

const load = createRequire(import.meta.url);

function snappy(bytes: Buffer): Buffer {
  const { uncompress } = load('snappyjs') as { uncompress: (block: Buffer, maxBytes: number) => Buffer };
  if (!bytes.subarray(0, XERIAL_MARKER.length).equals(XERIAL_MARKER))
    return uncompress(bytes, MAX_BATCH_BYTES);
  const blocks: Buffer[] = [];
  let roomBytes = MAX_BATCH_BYTES;
  for (let start = XERIAL_HEADER_BYTES; start < bytes.length;) {
    const end = start + 4 + bytes.readUInt32BE(start);
    const block = uncompress(bytes.subarray(start + 4, end), roomBytes);
    blocks.push(block);
    roomBytes -= block.length;
    start = end;
  }
  return Buffer.concat(blocks);
}

function lz4(bytes: Buffer): Buffer {
  const { decompressFrame } = load('lz4js') as { decompressFrame: (frame: Buffer, output: Buffer) => number };
  const output = Buffer.alloc(Math.min(MAX_BATCH_BYTES, bytes.length * MAX_LZ4_RATIO));
  const length = decompressFrame(bytes, output);
  if (length > output.length) throw new RangeError('The batch is too large.');
  return Buffer.from(output.subarray(0, length));
}

function zstd(bytes: Buffer): Buffer {
  const { Decompress } = load('fzstd') as typeof Fzstd;
  const deadlineMs = performance.now() + MAX_ZSTD_MS;
  const blocks: Uint8Array[] = [];
  let roomBytes = MAX_BATCH_BYTES;
  new Decompress((block) => {
    roomBytes -= block.length;
    if (roomBytes < 0 || performance.now() > deadlineMs) throw new RangeError('The batch is too large.');
    blocks.push(block);
  }).push(bytes, true);
  return Buffer.concat(blocks);
}

/** By the number that a batch's attributes give. Each throws rather than pass `MAX_BATCH_BYTES`. */
export const DECOMPRESSORS: readonly ((bytes: Buffer) => Buffer)[] = [
  (bytes) => bytes,
  (bytes) => gunzipSync(bytes, { maxOutputLength: MAX_BATCH_BYTES }),
  snappy,
  lz4,
  zstd,
];
