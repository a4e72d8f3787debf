import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import lz4js from 'lz4js';
import snappyjs from 'snappyjs';
import { expect, test } from 'vitest';
import { DECOMPRESSORS, MAX_BATCH_BYTES } from './index.ts';

const [, gzip, snappy, lz4, zstd] = DECOMPRESSORS;
const hex = (text) => Buffer.from(text, 'hex');
const times = (count, bytes) => Buffer.alloc(count * bytes.length, bytes);

/** One literal, and a match that repeats it `255 * length` times and more. */
function lz4Run(length) {
  const block = Buffer.concat([hex('1f780100'), Buffer.alloc(length, 255), hex('00')]);
  const size = Buffer.alloc(4);
  size.writeUInt32LE(block.length);
  return Buffer.concat([hex('04224d18607073'), size, block, hex('00000000')]);
}

/** Blocks that each repeat one byte. The window's descriptor `a0` asks for 1 GiB. */
function zstdRuns(count, runBytes, window = 'a0') {
  const block = (isLast) => {
    const bytes = Buffer.alloc(4, 'x');
    bytes.writeUIntLE((runBytes << 3) | 2 | isLast, 0, 3);
    return bytes;
  };
  return Buffer.concat([hex(`28b52ffd00${window}`), times(count - 1, block(0)), block(1)]);
}

/** Fails if the work took a second of the thread, or raised the most memory that the process has ever had. */
function cheaply(work) {
  const [startedAt, peakKib] = [process.cpuUsage(), process.resourceUsage().maxRSS];
  try {
    return work();
  } finally {
    expect(process.cpuUsage(startedAt).user).toBeLessThan(1_000_000);
    expect(process.resourceUsage().maxRSS - peakKib).toBeLessThan(100 * 1024);
  }
}

test.each([
  ['gzip that expands to 1 GB', gzip, () => times(1000, gzipSync(Buffer.alloc(1_000_000)))],
  ['snappy that claims 2 GB', snappy, () => hex('ffffffff070078')],
  [
    'snappy that claims one byte and holds 100 MB',
    snappy,
    () => Buffer.concat([hex('010078'), times(1_600_000, hex('fe0100'))]),
  ],
  ['snappy whose literal leads back to itself', snappy, () => hex('01fcfaffffff00')],
  ['LZ4 that expands to 1.5 GB', lz4, () => lz4Run(6_000_000)],
  ['LZ4 whose stored block claims 2 GB', lz4, () => hex('04224d18607073ffffffff78')],
  ['zstd that expands to 30 GB', zstd, () => zstdRuns(250_000, 131_072)],
  ['zstd that is one block too long', zstd, () => zstdRuns(65, 131_072)],
  ['zstd with very many tiny blocks', zstd, () => zstdRuns(250_000, 1, '00')],
  ['zstd that claims 2 GB', zstd, () => hex('28b52ffda0000000780b000078')],
])('%s is refused, quickly and in little memory', (_, decompress, make) => {
  const bomb = make();
  cheaply(() => expect(() => decompress(bomb)).toThrow(/too (large|big)|larger than|out of range|outside/));
});

test('a zstd frame gets no larger window than it can use, and up to the limit it is read', () => {
  expect(`${cheaply(() => zstd(times(2, zstdRuns(2, 3))))}`).toBe('x'.repeat(12));
  expect(zstd(zstdRuns(64, 131_072))).toHaveLength(MAX_BATCH_BYTES);
});

test('text, noise and long runs come back as they were', () => {
  const plain = Buffer.concat([
    times(3000, Buffer.from('some words ')),
    randomBytes(70_000),
    Buffer.alloc(70_000),
  ]);
  expect(snappy(snappyjs.compress(plain)).equals(plain)).toBe(true);
  expect(lz4(Buffer.from(lz4js.compress(plain))).equals(plain)).toBe(true);
});
