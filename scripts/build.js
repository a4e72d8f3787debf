// Bundles our own packages into dist/, with the libraries that every start needs.
import { copyFileSync, cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { licencesOf } from './licences.js';

const root = join(import.meta.dirname, '..');

/** Finding and reading their thousand files took most of a start. Other libraries are loaded as installed. */
const BUNDLED = `
  @fastify/cookie @marcbachmann/cel-js @opentelemetry/api ajv ajv-formats commander diff fastest-levenshtein
  fastify jose lru-cache pino prom-client re2js safe-stable-stringify undici yaml zod`.split(/\s+/);

/** Fastify loads these for route schemas and for `inject`, and we use neither. */
const NEVER_LOADED = ['@fastify/ajv-compiler', '@fastify/fast-json-stringify-compiler', 'light-my-request'];

const slim = {
  name: 'slim',
  setup({ onResolve }) {
    const standIn = (name) => () => ({ path: join(import.meta.dirname, 'slim', name) });
    onResolve({ filter: /^undici$/ }, standIn('undici.js'));
    onResolve({ filter: /^\.\.\/locales\/index\.js$/ }, standIn('zod-locales.js'));
  },
};

// npm knows nothing of the workspace when it installs from git, so packages are found by their folders.
const alias = Object.fromEntries(
  ['packages', 'services'].flatMap((group) =>
    readdirSync(join(root, group)).map((name) => [`@countersign/${name}`, `./${group}/${name}/src/index.ts`]),
  ),
);

// The host has no index, so that a command loads only the part that it uses.
alias['@countersign/host'] = './packages/host/src';

rmSync(join(root, 'dist'), { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { countersign: 'packages/cli/src/main.ts' },
  outdir: 'dist',
  alias,
  external: [
    ...Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name)),
    ...NEVER_LOADED,
  ],
  plugins: [slim],
  // CommonJS libraries reach Node's own modules through this.
  banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
  metafile: true,
  bundle: true,
  // Each command then loads only what it uses.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
});
writeFileSync(join(root, 'dist/THIRD-PARTY-LICENCES.txt'), licencesOf(root, Object.keys(metafile.inputs)));
await build({
  absWorkingDir: root,
  entryPoints: ['inbox.ts', 'inbox.css'].map((name) => `services/console/src/inbox/browser/${name}`),
  outdir: 'dist/inbox',
  bundle: true,
  format: 'esm',
  target: 'es2022',
  logLevel: 'warning',
});
copyFileSync(join(root, 'packages/connectors/src/module/interface.ts'), join(root, 'dist/module.d.ts'));

await import('../packages/client/build.js');
cpSync(join(root, 'packages/client/dist'), join(root, 'dist/client'), {
  recursive: true,
  filter: (path) => !path.endsWith('.stamp'),
});
