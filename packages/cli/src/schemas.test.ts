import { configurationJsonSchema } from '@countersign/config';
import { expect, test } from 'vitest';
import { describeApi } from './host/api.ts';

// `pnpm schemas` rewrites the files.
test.each([
  ['openapi.json', describeApi],
  ['configuration.schema.json', configurationJsonSchema],
])('schemas/%s is what the source says', async (name, describe) => {
  await expect(`${JSON.stringify(describe(), null, 2)}\n`).toMatchFileSnapshot(`../../../schemas/${name}`);
});
