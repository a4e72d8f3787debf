import type { CallToolResult } from '@modelcontextprotocol/server';
import { expect, it } from 'vitest';
import { fitResult } from './fit-result.ts';

const LIMIT = 64 * 1024;
const text = (words: string) => ({ type: 'text' as const, text: words });
const fitted = (result: CallToolResult) => fitResult(result, '/v1/proposals/p1', LIMIT);

it('a result that fits is left as it is', () => {
  const result = { content: [text('{"a":1}')], structuredContent: { a: 1 } };
  expect(fitted(result)).toBe(result);
});

it('a result that fits only once loses its structured copy', () => {
  const answer = { log: 'x'.repeat(40_000) };
  expect(fitted({ content: [text(JSON.stringify(answer))], structuredContent: answer })).toEqual({
    content: [
      text(JSON.stringify(answer)),
      text(expect.stringContaining('structured content is left out') as string),
    ],
  });
});

it.each(['"', '\u0001', '😀'])(
  'text of %j is cut to fit once escaped, and what we say of the outcome stays',
  (letter) => {
    const image = { type: 'image' as const, mimeType: 'image/png', data: 'A'.repeat(200_000) };
    const result = fitted({
      isError: true,
      content: [text(letter.repeat(30_000)), image, text('Not done.')],
    });
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(LIMIT);
    expect(JSON.stringify(result)).not.toContain('\\ud83d');
    expect(result).toMatchObject({
      isError: true,
      content: [
        { type: 'text' },
        text('Not done.'),
        { text: expect.stringMatching(/only part.*proposals\/p1/) as string },
      ],
    });
  },
);
