import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveFrozen } from './serve.ts';

test("the first release's activation shows without text, and the next one says that it has nothing to compare with", async () => {
  const oncall = (await serveFrozen(join(import.meta.dirname, 'v1'))).as('oncall');
  expect(await oncall.get('/v1/activations/1')).toMatchObject({
    ...{ http: 200, by: null, reason: null, comparedWith: null, impact: null },
    configurationHash: expect.any(String),
  });
  // That release hashed the same file in another way, so this start has activated it again.
  expect(await oncall.get('/v1/activations/2')).toMatchObject({ occasion: 'start', comparedWith: 'unkept' });
  await expect.poll(async () => (await oncall.get('/v1/activations/2')).impact?.unchanged).toBeGreaterThan(0);
});
