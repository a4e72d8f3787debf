import fc from 'fast-check';
import Reader from 'kafkajs/src/protocol/decoder.js';
import Writer from 'kafkajs/src/protocol/encoder.js';
import snappy from 'snappyjs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readRecordBatches } from './record-batches.ts';

const [NONE, GZIP, SNAPPY] = [0, 1, 2];
const read = (...batches) => readRecordBatches(Buffer.concat(batches), (bytes) => new Reader(bytes));

function records(values) {
  const writer = new Writer();
  values.forEach((value, index) => {
    const record = new Writer().writeInt8(0).writeVarInt(0).writeVarInt(index).writeVarInt(-1);
    writer.writeVarIntBytes(record.writeVarIntBytes(value).writeVarInt(0).buffer);
  });
  return writer.buffer;
}

function batch(firstOffset, count, compression, body) {
  const header = Buffer.alloc(61);
  header.writeBigInt64BE(BigInt(firstOffset));
  header.writeInt32BE(49 + body.length, 8);
  header.writeInt16BE(compression, 21);
  header.writeInt32BE(count - 1, 23);
  header.writeInt32BE(count, 57);
  return Buffer.concat([header, body]);
}

test("snappy in the framing of Java's producers is read", () => {
  const plain = records(['first', 'second']);
  const framed = new Writer().writeBuffer(Buffer.from('82534e41505059000000000100000001', 'hex'));
  for (const part of [plain.subarray(0, 9), plain.subarray(9)]) framed.writeBytes(snappy.compress(part));
  const found = read(batch(7, 2, SNAPPY, framed.buffer));
  expect(found.map(({ offset, value }) => `${offset} ${value}`)).toEqual(['7 first', '8 second']);
});

test('a batch that the broker cut off is left for the next fetch', () => {
  const cut = batch(1, 1, NONE, records(['second'])).subarray(0, -1);
  expect(read(batch(0, 1, NONE, records(['first'])), cut)).toMatchObject([{ offset: '0' }]);
});

test.each([0, 1, 2, 3, 4, 5])(
  'a damaged batch of compression %i becomes one marker that spans it',
  (compression) => {
    const found = read(batch(10, 5, compression, Buffer.from('not what it claims to be')));
    expect(found).toMatchObject([{ offset: '14', value: null, unreadableBatch: { firstOffset: '10' } }]);
  },
);

test('many batches that each expand a lot are taken a few at a time', () => {
  const body = gzipSync(records([Buffer.alloc(5_000_000)]));
  const found = read(...Array.from({ length: 100 }, (_, offset) => batch(offset, 1, GZIP, body)));
  expect(found.map(({ offset }) => offset)).toEqual(['0', '1']);
});

test('a batch of too many records becomes one marker', () => {
  const body = records(Array(50_001).fill(''));
  expect(read(batch(0, 50_000, NONE, body))).toHaveLength(50_000);
  expect(read(batch(0, 50_001, NONE, body))).toMatchObject([{ offset: '50000', unreadableBatch: {} }]);
});

const SEEDED = { seed: 1, numRuns: 300 };
const someValues = fc.array(fc.string({ unit: 'binary' }), { minLength: 1, maxLength: 4 });
const COMPRESSORS = { [NONE]: (bytes) => bytes, [GZIP]: gzipSync, [SNAPPY]: snappy.compress };
const compression = fc.constantFrom(NONE, GZIP, SNAPPY);
const batchOf = (firstOffset, values, kind) =>
  batch(
    firstOffset,
    values.length,
    kind,
    COMPRESSORS[kind](records(values.map((value) => Buffer.from(value)))),
  );

test('wherever a fetch is cut off, the whole batches before the cut are read, and nothing else', () => {
  const readsBack = (lists, kind, cut) => {
    const batches = lists.map((values, index) => batchOf(10 * index, values, kind));
    const bytes = Buffer.concat(batches);
    const kept = bytes.subarray(0, bytes.length - (cut % bytes.length));
    const whole = lists.filter(
      (_, index) => Buffer.concat(batches.slice(0, index + 1)).length <= kept.length,
    );
    expect(read(kept).map(({ offset, value }) => `${offset} ${value}`)).toEqual(
      whole.flatMap((values, index) => values.map((value, place) => `${10 * index + place} ${value}`)),
    );
  };
  fc.assert(
    fc.property(fc.array(someValues, { minLength: 1, maxLength: 3 }), compression, fc.nat(), readsBack),
    SEEDED,
  );
});

test('whatever the damage to its records, a batch is read or becomes a marker that leads to the next', () => {
  const goesOn = (values, kind, place, patch) => {
    const damaged = batchOf(0, values, kind);
    Buffer.from(patch).copy(damaged, 61 + (place % (damaged.length - 61)));
    const { unreadableBatch, offset } = read(damaged, batchOf(10, ['next'], NONE)).at(-1);
    expect(offset).toBe(unreadableBatch ? `${values.length - 1}` : '10');
  };
  fc.assert(fc.property(someValues, compression, fc.nat(), fc.uint8Array({ minLength: 1 }), goesOn), SEEDED);
});
