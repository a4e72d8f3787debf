import { createRequire } from 'node:module';
import type * as Fzstd from 'fzstd';

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const FLAGS = { singleSegment: 0x20, checksum: 0x04 };
const WINDOW_OFFSET = 5;
const RUN_BLOCK = 1;
const MAX_BLOCK_BYTES = 128 * 1024;
/** The decoder moves its whole window for each block. This much takes a few tenths of a second. */
const MAX_MOVED_BYTES = 2 * 1024 ** 3;

const load = createRequire(import.meta.url);

/** Reads the headers of the frame that `bytes` begin with. */
function measureFrame(bytes: Buffer) {
  const flags = bytes.readUInt8(4);
  const hasWindow = (flags & FLAGS.singleSegment) === 0;
  const sizeOffset = WINDOW_OFFSET + Number(hasWindow) + ((1 << (flags & 3)) >> 1);
  const sizeLength = flags >> 6 ? 1 << (flags >> 6) : Number(!hasWindow);
  const statedBytes = bytes
    .subarray(sizeOffset, sizeOffset + sizeLength)
    .reduceRight((sum, byte) => sum * 256 + byte, 0);
  let [end, blockCount] = [sizeOffset + sizeLength, 0];
  for (let isLast = false; !isLast; blockCount++) {
    const header = bytes.readUIntLE(end, 3);
    isLast = (header & 1) === 1;
    end += 3 + (((header >> 1) & 3) === RUN_BLOCK ? 1 : header >> 3);
  }
  return { hasWindow, statedBytes, blockCount, end: flags & FLAGS.checksum ? end + 4 : end };
}

/**
 * A frame of a few bytes may ask for a window of 2 GiB, which the decoder would allocate. No match can reach further
 * back than the output is long, so this lowers the window to that, in place. Gives the window's size.
 */
function narrowWindow(frame: Buffer, mostOutputBytes: number): number {
  const descriptor = Math.min(
    frame.readUInt8(WINDOW_OFFSET),
    (Math.ceil(Math.log2(mostOutputBytes)) - 10) << 3,
  );
  frame.writeUInt8(descriptor, WINDOW_OFFSET);
  return 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
}

/** The frames, once it is known that decoding them takes little time and memory. */
function boundedFrames(bytes: Buffer, maxBytes: number): Buffer[] {
  const frames: Buffer[] = [];
  let movedBytes = 0;
  for (let rest = Buffer.from(bytes); rest.length > 0;) {
    if (rest.readUInt32LE(0) >>> 4 === SKIPPABLE_MAGIC) {
      rest = rest.subarray(8 + rest.readUInt32LE(4));
      continue;
    }
    if (rest.readUInt32LE(0) !== MAGIC) throw new RangeError('This is no zstd frame.');
    const { hasWindow, statedBytes, blockCount, end } = measureFrame(rest);
    const windowBytes = hasWindow
      ? narrowWindow(rest, Math.min(blockCount * MAX_BLOCK_BYTES, maxBytes))
      : statedBytes;
    movedBytes += blockCount * Math.max(windowBytes, MAX_BLOCK_BYTES);
    if (statedBytes > maxBytes || movedBytes > MAX_MOVED_BYTES)
      throw new RangeError('The batch is too large.');
    frames.push(rest.subarray(0, end));
    rest = rest.subarray(end);
  }
  return frames;
}

export function zstd(bytes: Buffer, maxBytes: number): Buffer {
  const { Decompress } = load('fzstd') as typeof Fzstd;
  const blocks: Uint8Array[] = [];
  let roomBytes = maxBytes;
  for (const frame of boundedFrames(bytes, maxBytes)) {
    new Decompress((block) => {
      roomBytes -= block.length;
      if (roomBytes < 0) throw new RangeError('The batch is too large.');
      blocks.push(block);
    }).push(frame, true);
  }
  return Buffer.concat(blocks);
}
