import { expect, test } from 'vitest';
import { takeTurn } from './turns.ts';

test('a fifth audit is refused until one ends or its caller hangs up', () => {
  const [approval, hangingUp] = [{}, new AbortController()];
  const take = (signal = new AbortController().signal) => takeTurn(approval, signal);
  const [first] = [take(), take(), take(), take(hangingUp.signal)];
  for (const free of [first.value.end, () => hangingUp.abort()]) {
    expect(take()).toMatchObject({ reason: { code: 'overloaded' } });
    free();
    expect(take()).toHaveProperty('value.end');
  }
});
