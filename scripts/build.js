// Builds dist/: the program, the inbox's browser files and the client library.
import { copyFileSync, cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { collectLicences } from './licences.js';

const ROOT = join(import.meta.dirname, '..');
const DIST = join(ROOT, 'dist');

/**
 * Every start needs these libraries, and reading their thousand files one by one would take most of its time.
 * All other dependencies are loaded from node_modules.
 */
const BUNDLED_LIBRARIES = `
  @fastify/cookie @marcbachmann/cel-js @opentelemetry/api ajv ajv-formats commander diff fastest-levenshtein
  fastify immutable jose lru-cache pino prom-client re2js safe-stable-stringify undici yaml zod`.split(/\s+/);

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
  // The host has no index, so that a command loads only the part that it uses.
  return { ...Object.fromEntries(aliases), '@countersign/host': './packages/host/src' };
}

async function buildProgram() {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: { countersign: 'packages/cli/src/main.ts' },
    outdir: DIST,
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
  });
  writeFileSync(join(DIST, 'THIRD-PARTY-LICENCES.txt'), collectLicences(ROOT, Object.keys(metafile.inputs)));
  copyFileSync(join(ROOT, 'packages/connectors/src/module/interface.ts'), join(DIST, 'module.d.ts'));
}

async function buildInbox() {
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['inbox.ts', 'inbox.css'].map((name) => `services/console/src/inbox/browser/${name}`),
    outdir: join(DIST, 'inbox'),
    bundle: true,
    format: 'esm',
    target: 'es2022',
    logLevel: 'warning',
  });
}

async function buildClient() {
  await import('../packages/client/build.js');
  cpSync(join(ROOT, 'packages/client/dist'), join(DIST, 'client'), {
    recursive: true,
    filter: (path) => !path.endsWith('.stamp'),
  });
}

rmSync(DIST, { recursive: true, force: true });
await buildProgram();
await buildInbox();
await buildClient();
