import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf } from './lines.ts';

test('each line comes once, however it arrives: whole within the limit, and over the limit otherwise', async () => {
  const chunk = fc.string({ unit: fc.constantFrom('a', 'b', 'c', '\r', '\n'), maxLength: 8 });
  const splits = async (chunks, maxBytes) => {
    const found = [];
    for await (const line of linesOf(
      chunks.map((text) => Buffer.from(text)),
      maxBytes,
    ))
      found.push(`${line}`);
    const sent = chunks.join('').match(/[^\n]*\n|[^\n]+/g) ?? [];
    const upToLimit = (line) => line.replace('\n', '').slice(0, maxBytes + 1);
    expect(found.map(upToLimit)).toEqual(sent.map(upToLimit));
    for (const line of found) expect(line.length).toBeLessThanOrEqual(maxBytes + 8);
  };
  await fc.assert(fc.asyncProperty(fc.array(chunk), fc.nat(10), splits), { seed: 1, numRuns: 500 });
});
