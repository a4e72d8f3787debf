import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('a bundle of the bus and the store loads no client until one is opened', async () => {
  const clients = ['kafkajs', 'avsc', '@eventstore/db-client'];
  const { metafile } = await build({
    stdin: {
      contents: "export * from '@countersign/bus'; export * from '@countersign/store';",
      resolveDir: import.meta.dirname,
    },
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: [...clients, 'better-sqlite3'],
    write: false,
    metafile: true,
  });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
  const kinds = clients.map((client) =>
    imports.filter(({ path }) => path === client).map(({ kind }) => kind),
  );
  expect(kinds).toEqual(clients.map(() => ['dynamic-import']));
});
