import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJsonLines } from './read.ts';

const text = fc.string({ unit: fc.constantFrom('a', '\n', '\r', '\u2028', '\ufeff', 'é', '😀', '"') });
const line = fc.oneof(
  fc
    .dictionary(text, text, { noNullPrototype: true })
    .map((value) => ({ text: JSON.stringify(value), value })),
  fc.constantFrom('{"cut', 'words', '{}{}').map((text) => ({ text, value: undefined })),
  fc.constantFrom('', ' \t').map((text) => ({ text, isBlank: true })),
);

test('each line of an export is read under its number, wherever the bytes are split', async () => {
  const readsBack = async (lines, mark, newline, isEnded, chunkBytes) => {
    const bytes = Buffer.from(mark + lines.map(({ text }) => text).join(newline) + (isEnded ? newline : ''));
    async function* chunks() {
      for (let start = 0; start < bytes.length; start += chunkBytes)
        yield bytes.subarray(start, start + chunkBytes);
    }
    const found = [];
    for await (const entry of readJsonLines(chunks())) found.push(entry);
    expect(found).toEqual(
      lines.flatMap(({ value, isBlank }, index) => (isBlank ? [] : { line: index + 1, value })),
    );
  };
  const [mark, newline] = [fc.constantFrom('', '\ufeff'), fc.constantFrom('\n', '\r\n')];
  const property = fc.asyncProperty(
    fc.array(line, { maxLength: 5 }),
    mark,
    newline,
    fc.boolean(),
    fc.integer({ min: 1, max: 60 }),
    readsBack,
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each(['little', 'big'])(
  'an export in %s-endian UTF-16 is read, even a byte at a time',
  async (order) => {
    const bytes = Buffer.from('\ufeff{"a":"é😀\u0a0a"}\r\n{"b":1}\r\n', 'utf16le');
    const found = [];
    const chunks = [...(order === 'big' ? bytes.swap16() : bytes)].map((byte) => Buffer.from([byte]));
    for await (const { value } of readJsonLines(chunks)) found.push(value);
    expect(found).toEqual([{ a: 'é😀\u0a0a' }, { b: 1 }]);
  },
);

test('a line with a byte that is not UTF-8 is unreadable, and the next line is still read', async () => {
  const bytes = Buffer.concat([Buffer.from('{"a":"'), Buffer.from([0xff]), Buffer.from('"}\n{"b":1}\n')]);
  const found = [];
  for await (const entry of readJsonLines([bytes])) found.push(entry);
  expect(found).toEqual([
    { line: 1, value: undefined },
    { line: 2, value: { b: 1 } },
  ]);
});
