// Bundles the production services with the simulator. Stand-ins and mutations exist only in this bundle.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '../..');
const standIn = (name) => join(import.meta.dirname, 'stand-ins', `${name}.ts`);

const STAND_INS = new Map([
  ['node:timers/promises', standIn('timer-promises')],
  ['node:crypto', standIn('crypto')],
  ['better-sqlite3', standIn('sqlite')],
  ['jose', standIn('jose')],
  ['undici', standIn('undici')],
  ...['inbox', 'notifications', 'intake', 'mcp'].map((name) => [`./${name}/index.ts`, standIn('left-out')]),
  ['@countersign/core/duration-schema', join(root, 'packages/core/src/values/duration-schema.ts')],
  ['@countersign/host/views', join(root, 'packages/host/src/views.ts')],
  ...['packages', 'services'].flatMap((group) =>
    readdirSync(join(root, group)).map((name) => [
      `@countersign/${name}`,
      join(root, group, name, 'src/index.ts'),
    ]),
  ),
]);

function resolveImport({ path, importer, kind }) {
  const replacement = STAND_INS.get(path);
  if (replacement && replacement !== importer) return { path: replacement };
  // Of what production loads on demand, a run needs only the HTTP connector.
  const isUnused = kind === 'dynamic-import' && !importer.includes(join('connectors', 'src', 'http'));
  const isPackage = kind !== 'entry-point' && !/^[./]/.test(path);
  return isUnused || isPackage ? { path, external: true, sideEffects: false } : undefined;
}

/**
 * The text of each file to change. Every edit becomes a switch, so that one bundle serves for all mutations.
 * A check that has moved must not pass for one that was removed.
 */
function applyMutations(mutations) {
  const sources = new Map();
  const replacements = [];
  for (const [name, { edits }] of Object.entries(mutations)) {
    for (const [file, text, replacement] of edits) {
      const parts = (sources.get(file) ?? readFileSync(join(root, file), 'utf8')).split(text);
      if (parts.length !== 2)
        throw new Error(
          `A mutation needs \`${text}\` once in ${file}, and it is there ${parts.length - 1} times.`,
        );
      // Replacements go in last, where the next edit of this file cannot meet its text in one.
      const slot = `REPLACEMENT_${replacements.push(replacement) - 1}`;
      sources.set(file, parts.join(`(isTakenOut('${name}') ? (${slot}) : (${text}))`));
    }
  }
  const fill = (source) => source.replace(/REPLACEMENT_(\d+)/g, (_, index) => replacements[index]);
  return [...sources].map(([file, source]) => [file, fill(source)]);
}

/** Returns `simulate(seed, { trace, without })`, over the source as it is now. `without` names one of `mutations`. */
export async function loadSimulator(mutations = {}) {
  const sources = applyMutations(mutations);
  // Here the bundle finds the installed packages, and no test runner transforms it.
  const outfile = join(root, 'node_modules/.cache/simulation', `${randomUUID()}.mjs`);
  const setup = (bundler) => {
    bundler.onResolve({ filter: /^[^.]|^\.\/(\w+\/index|connector)\.ts$|^\.\/eventstoredb/ }, resolveImport);
    for (const [file, contents] of sources) {
      const filter = new RegExp(`${file.split('/').join('.')}$`);
      bundler.onLoad({ filter }, () => ({ contents, loader: 'ts' }));
    }
  };
  await build({
    absWorkingDir: root,
    entryPoints: [relative(root, join(import.meta.dirname, 'simulate.ts'))],
    outfile,
    inject: [standIn('timers'), standIn('switches')],
    plugins: [{ name: 'simulation', setup }],
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
  });
  try {
    return (await import(pathToFileURL(outfile).href)).simulate;
  } finally {
    rmSync(outfile);
  }
}
