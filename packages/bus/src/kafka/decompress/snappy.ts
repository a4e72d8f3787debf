import { createRequire } from 'node:module';

/** Java producers wrap snappy blocks in this framing; librdkafka sends one bare block. */
const XERIAL_MARKER = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
/** A literal's tag holds a length below this, or else says how many of the next bytes hold it. */
const LONG_LITERAL = 60;

const load = createRequire(import.meta.url);

function* blocksOf(bytes: Buffer): Generator<Buffer> {
  if (!bytes.subarray(0, XERIAL_MARKER.length).equals(XERIAL_MARKER)) {
    yield bytes;
    return;
  }
  for (let start = XERIAL_HEADER_BYTES; start < bytes.length;) {
    const end = start + 4 + bytes.readUInt32BE(start);
    yield bytes.subarray(start + 4, end);
    start = end;
  }
}

/** Adds up the lengths that a block's elements state, without copying anything. */
function expandedBytesOf(block: Buffer): number {
  let total = 0;
  for (let at = block.findIndex((byte) => byte < 128) + 1; at < block.length;) {
    const tag = block.readUInt8(at++);
    const [kind, stated] = [tag & 3, tag >> 2];
    if (kind === 0) {
      const lengthBytes = Math.max(stated - LONG_LITERAL + 1, 0);
      const length = (lengthBytes > 0 ? block.readUIntLE(at, lengthBytes) : stated) + 1;
      total += length;
      at += lengthBytes + length;
    } else {
      total += kind === 1 ? (stated & 7) + 4 : stated + 1;
      at += 1 << (kind - 1);
    }
  }
  return total;
}

/** The library checks only the length that a block claims, and a false literal can make it loop for ever. */
export function snappy(bytes: Buffer, maxBytes: number): Buffer {
  let totalBytes = 0;
  for (const block of blocksOf(bytes)) totalBytes += expandedBytesOf(block);
  if (totalBytes > maxBytes) throw new RangeError('The batch is too large.');
  const { uncompress } = load('snappyjs') as { uncompress: (block: Buffer, maxBytes: number) => Buffer };
  const output = Buffer.alloc(totalBytes);
  let at = 0;
  for (const block of blocksOf(bytes)) at += uncompress(block, totalBytes - at).copy(output, at);
  return output;
}
