// The suites in test/ import the server's source from a bundle that Node loads by itself. Vitest's own loader would
// transform each file again for each project, and make every call between two files slower.
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { bundleServer, ROOT } from '../../scripts/bundle.js';

const FOLDER = join(ROOT, 'node_modules/.cache/bundled-source');
const DIST = join(FOLDER, 'dist');

/** A second dot in a name marks a test, a contract or a fixture. The client has a build of its own. */
const isServerSource = (path) =>
  /^(packages|services)\/(?!client\/)[^/]+\/src\/[^.]+\.ts$/.test(path) && !path.includes('/inbox/browser/');
const nameOf = (path) => path.replace(/\.ts$/, '').replaceAll('/', '.');

/** Every file is an entry point, so a test may import any of them. */
export async function bundleSource() {
  const foldersOf = (group) => readdirSync(join(ROOT, group)).map((name) => join(group, name, 'src'));
  const paths = ['packages', 'services']
    .flatMap(foldersOf)
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)),
    )
    .filter(isServerSource);
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(DIST, { recursive: true });
  writeFileSync(join(FOLDER, 'package.json'), '{ "type": "module" }');
  // The program looks for these beside itself.
  symlinkSync(join(ROOT, 'examples'), join(FOLDER, 'examples'));
  symlinkSync(join(ROOT, 'dist/inbox'), join(DIST, 'inbox'));
  symlinkSync(join(ROOT, 'dist/hook.cjs'), join(DIST, 'hook.cjs'));
  const entryPoints = Object.fromEntries(paths.map((path) => [nameOf(path), path]));
  await bundleServer({ entryPoints, outdir: DIST, sourcemap: true });
}

export const useBundledSource = {
  name: 'use-bundled-source',
  enforce: 'pre',
  async resolveId(specifier, importer, options) {
    const resolved = await this.resolve(specifier, importer, options);
    const path = resolved && relative(ROOT, resolved.id);
    return path && isServerSource(path) ? join(DIST, `${nameOf(path)}.js`) : resolved;
  },
};
