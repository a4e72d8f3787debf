import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { operationStream } from '@countersign/core';
import { expect, test } from 'vitest';
import { FoldCache } from './fold-cache.ts';

test('a state that is too large for the cache is shared for as long as someone holds it, and no longer', async () => {
  const cache = new FoldCache();
  const [held, dropped] = ['held', 'dropped'].map((id) => operationStream(id));
  const foldOf = (state) => ({ state, head: undefined, end: { revision: 0, hash: '' }, size: 20_000_000 });
  const state = [];
  cache.advance(held, foldOf(state));
  cache.advance(dropped, foldOf([]));
  await yieldToOthers();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  expect(cache.get(held).state).toBe(state);
  expect(cache.get(dropped)).toBeUndefined();
});
