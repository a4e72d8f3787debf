// Bundles our own packages into dist/. Third-party packages stay outside, and are installed as usual.
import { copyFileSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');

// npm knows nothing of the workspace when it installs from git, so packages are found by their folders.
const alias = Object.fromEntries(
  ['packages', 'services'].flatMap((group) =>
    readdirSync(join(root, group)).map((name) => [`@countersign/${name}`, `./${group}/${name}/src/index.ts`]),
  ),
);

rmSync(join(root, 'dist'), { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { countersign: 'packages/cli/src/main.ts' },
  outdir: 'dist',
  alias,
  packages: 'external',
  bundle: true,
  // Each command then loads only what it uses.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
});
await build({
  absWorkingDir: root,
  entryPoints: ['inbox.ts', 'inbox.css'].map((name) => `services/approval/src/inbox/browser/${name}`),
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
