// Builds dist/: the program, the hook for coding agents, the inbox's browser files and the client library.
import { copyFileSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundleServer, ROOT } from './bundle.js';
import { collectLicences } from './licences.js';

const DIST = join(ROOT, 'dist');

async function buildProgram() {
  const entryPoints = { countersign: 'packages/cli/src/main.ts' };
  const { metafile } = await bundleServer({ entryPoints, outdir: DIST });
  writeFileSync(join(DIST, 'THIRD-PARTY-LICENCES.txt'), collectLicences(ROOT, Object.keys(metafile.inputs)));
  copyFileSync(join(ROOT, 'packages/connectors/src/module/interface.ts'), join(DIST, 'module.d.ts'));
}

/** One CommonJS file starts sooner than modules do, and a coding agent starts it twice for every tool call. */
async function buildHook() {
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['packages/cli/src/hook/main.ts'],
    outfile: join(DIST, 'hook.cjs'),
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
  });
}

async function buildInbox() {
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['inbox.ts', 'inbox.css', 'confirmation.ts', 'confirmation.css'].map(
      (name) => `services/console/src/inbox/browser/${name}`,
    ),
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
await buildHook();
await buildInbox();
await buildClient();
