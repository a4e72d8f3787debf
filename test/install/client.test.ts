import { isBuiltin } from 'node:module';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import manifest from '../../packages/client/package.json' with { type: 'json' };
import { ROOT } from '../support/program.ts';

test("the built client imports only its peer dependencies, and none of the server's packages", async () => {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['dist/client/*.js'],
    outdir: 'unused',
    packages: 'external',
    bundle: true,
    format: 'esm',
    platform: 'node',
    metafile: true,
    write: false,
  });
  const imported = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    .filter(({ external, path }) => external && !isBuiltin(path))
    .map(({ path }) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);
  expect(new Set(imported)).toEqual(new Set(Object.keys(manifest.peerDependencies)));
});
