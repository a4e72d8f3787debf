import { configurationJsonSchema } from '@countersign/config';
import { describeApi } from '@countersign/host/api';
import { expect, test } from 'vitest';

// `pnpm schemas` rewrites the files.
test.each([
  ['openapi.json', describeApi],
  ['configuration.schema.json', configurationJsonSchema],
])('schemas/%s is what the source says', async (name, describe) => {
  await expect(`${JSON.stringify(describe(), null, 2)}\n`).toMatchFileSnapshot(`../../../schemas/${name}`);
});
