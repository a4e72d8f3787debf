import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('a bundle of the bus and the store loads no client until one is opened', async () => {
  const clients = ['kafkajs', 'avsc', '@eventstore/db-client', '@grpc/grpc-js', 'pg'];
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
  const loadedAtOnce = new Set(['<stdin>']);
  for (const file of loadedAtOnce)
    for (const { path, kind } of metafile.inputs[file]?.imports ?? [])
      if (kind !== 'dynamic-import') loadedAtOnce.add(path);
  const clientsAmong = (paths) =>
    clients.filter((client) => [...paths].some((path) => `${path}/`.startsWith(`${client}/`)));
  const imported = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  expect(loadedAtOnce).toContain('better-sqlite3');
  expect([clientsAmong(imported), clientsAmong(loadedAtOnce)]).toEqual([clients, []]);
});
