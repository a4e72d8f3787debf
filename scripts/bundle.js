// How the server's source is bundled, for the program and for the tests that run it in their own process.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

export const ROOT = join(import.meta.dirname, '..');

/**
 * Reading the thousand files of these libraries one by one would take most of a start. All other dependencies are
 * loaded from node_modules.
 */
const BUNDLED_LIBRARIES = `
  @fastify/cookie @marcbachmann/cel-js @opentelemetry/api ajv ajv-formats avsc commander diff fastest-levenshtein
  fastify immutable jose lru-cache p-limit pg pino prom-client re2js safe-stable-stringify unbash undici yaml
  zod`.split(/\s+/);

/** Fastify loads these only for route schemas and for `inject`, and the program uses neither. */
const UNUSED_BY_FASTIFY = [
  '@fastify/ajv-compiler',
  '@fastify/fast-json-stringify-compiler',
  'light-my-request',
];

/** npm does not link the workspaces when it installs from git, so the build finds them by their folders. */
function workspaceAliases() {
  const aliases = ['packages', 'services'].flatMap((group) =>
    readdirSync(join(ROOT, group)).map(
      (name) => /** @type {const} */ ([`@countersign/${name}`, `./${group}/${name}/src/index.ts`]),
    ),
  );
  return {
    ...Object.fromEntries(aliases),
    '@countersign/core/duration-schema': './packages/core/src/values/duration-schema.ts',
    // The host has no index, so that a command loads only the part that it uses.
    '@countersign/host': './packages/host/src',
  };
}

/** @param {{ entryPoints: Record<string, string>, outdir: string, sourcemap?: boolean }} options */
export const bundleServer = (options) =>
  build({
    absWorkingDir: ROOT,
    alias: workspaceAliases(),
    external: [
      ...Object.keys(manifest.dependencies).filter((name) => !BUNDLED_LIBRARIES.includes(name)),
      ...UNUSED_BY_FASTIFY,
    ],
    // The bundled CommonJS libraries call `require` for Node's own modules.
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
    metafile: true,
    bundle: true,
    // Splitting lets each command load only the code that it uses.
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
    ...options,
  });
