import { sha256 } from '@countersign/core';
import { expect, test } from 'vitest';
import { LearnedSecrets, MAX_SECRETS_OF_A_SOURCE } from './learned-secrets.ts';
import { createRedaction } from './secrets.ts';
import { swap } from './unredact.ts';

function knowing(texts, isReadToken = false) {
  const learned = new LearnedSecrets();
  for (const text of texts) learned.add('a source', { text, isNamed: true }, isReadToken);
  return createRedaction([], [], sha256, learned);
}

test.each(['pin4', 'a-b/c+d e"f', sha256('a'), `eyJ.${sha256('b')}-_.${sha256('c')}`])(
  'a secret that is learned is removed as one that was known from the start, wherever it stands: %s',
  (text) => {
    const { scrub } = createRedaction([{ text, isNamed: true }], [], sha256);
    const spellings = [
      text,
      encodeURIComponent(text),
      JSON.stringify(text),
      btoa(`x${text}`),
      Buffer.from(text).toString('hex'),
    ];
    const echoes = [0, 1, 2, 3, 4, 5].flatMap((at) => spellings.map((one) => `${' '.repeat(at)}${one}`));
    expect(knowing([text]).scrub(echoes)).toEqual(scrub(echoes));
    expect(scrub(text)).not.toBe(text);
  },
);

test('a source keeps its latest secrets, and finds them all in one reply', () => {
  const tokens = Array.from(
    { length: MAX_SECRETS_OF_A_SOURCE + 1 },
    (_, n) => `${'eyJ0-'.repeat(20)}${sha256(`${n}`)}`,
  );
  const left = knowing(tokens).scrub(tokens.join(' ')).split(' ');
  expect(left.filter((text) => !/^\[redacted\]#\w+$/.test(text))).toEqual([tokens[0]]);
});

test('marks of read tokens are the same after a renewal, and each still stands for its own bytes', () => {
  const [one, two, three] = ['1', '2', '3'].map((text) => sha256(text));
  const { scrubObserved } = knowing([one, two, three], true);
  const removed = new Map();
  const state = scrubObserved([one, two, one], removed);
  expect(scrubObserved([three, two, three], new Map())).toEqual(state);
  expect(swap(state, removed)).toEqual([one, two, one]);
});
