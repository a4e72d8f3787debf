import { createRequire } from 'node:module';

const MAGIC = 0x184d2204;
const FLAGS = { blockChecksums: 0x10, contentSize: 0x08 };
const STORED_BLOCK = 0x80000000;
const MIN_MATCH_BYTES = 4;

const load = createRequire(import.meta.url);

interface Lz4 {
  readonly decompressBlock: (
    input: Buffer,
    output: Buffer,
    start: number,
    length: number,
    at: number,
  ) => number;
}

interface Block {
  readonly bytes: Buffer;
  readonly isStored: boolean;
}

function* blocksOf(frame: Buffer): Generator<Block> {
  if (frame.readUInt32LE(0) !== MAGIC) throw new RangeError('This is no LZ4 frame.');
  const flags = frame.readUInt8(4);
  let at = flags & FLAGS.contentSize ? 15 : 7;
  for (let header; (header = frame.readUInt32LE(at)) !== 0;) {
    const end = at + 4 + (header % STORED_BLOCK);
    yield { bytes: frame.subarray(at + 4, end), isStored: header >= STORED_BLOCK };
    at = flags & FLAGS.blockChecksums ? end + 4 : end;
  }
}

/** Adds up the lengths that a block's sequences state, without copying anything. */
function expandedBytesOf({ bytes, isStored }: Block): number {
  if (isStored) return bytes.length;
  let at = 0;
  function readLength(nibble: number): number {
    let length = nibble;
    for (let more = nibble === 15 ? 255 : 0; more === 255; length += more) more = bytes.readUInt8(at++);
    return length;
  }
  let total = 0;
  while (at < bytes.length) {
    const token = bytes.readUInt8(at++);
    const literals = readLength(token >> 4);
    total += literals;
    at += literals;
    if (at >= bytes.length) break;
    at += 2; // where the match is
    total += readLength(token & 15) + MIN_MATCH_BYTES;
  }
  return total;
}

/** The library has no limit, and goes on copying past the end of its output. So the frame is measured first. */
export function lz4(frame: Buffer, maxBytes: number): Buffer {
  let totalBytes = 0;
  for (const block of blocksOf(frame)) {
    totalBytes += expandedBytesOf(block);
    if (totalBytes > maxBytes) throw new RangeError('The batch is too large.');
  }
  const { decompressBlock } = load('lz4js') as Lz4;
  const output = Buffer.alloc(totalBytes);
  let at = 0;
  for (const { bytes, isStored } of blocksOf(frame))
    at = isStored ? at + bytes.copy(output, at) : decompressBlock(bytes, output, 0, bytes.length, at);
  return output;
}
