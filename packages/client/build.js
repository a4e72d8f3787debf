// Builds this package's dist/, which the main package also ships as `countersign/client`.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';
import manifest from './package.json' with { type: 'json' };

const PACKAGES = join(import.meta.dirname, '..');
const SOURCE = join(import.meta.dirname, 'src');
const DIST = join(import.meta.dirname, 'dist');
const { resolve } = createRequire(import.meta.url);
const JOSE = dirname(resolve('jose/package.json'));

/**
 * The Kafka entry uses parts of the bus, and those use parts of other packages. None of them is published, so
 * the build copies that code in. Marking it free of side effects leaves out the unused rest, along with the
 * libraries that the rest imports, which users would otherwise have to install. What it uses of `jose` is
 * copied in too, so that sealing needs no further package.
 * @type {import('esbuild').Plugin}
 */
const copyUsedServerCode = {
  name: 'copy-used-server-code',
  setup(bundler) {
    bundler.onResolve({ filter: /^@countersign\// }, ({ path }) => ({
      path: join(PACKAGES, basename(path), 'src/index.ts'),
      sideEffects: false,
    }));
    bundler.onResolve({ filter: /^jose$/ }, () => ({
      path: resolve('jose'),
      sideEffects: false,
    }));
    bundler.onResolve({ filter: /./ }, ({ path, resolveDir, kind }) => {
      if (kind === 'entry-point' || resolveDir.startsWith(SOURCE)) return undefined;
      const external = !path.startsWith('.');
      return { path: external ? path : join(resolveDir, path), external, sideEffects: false };
    });
  },
};

const { outputFiles } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: Object.values(manifest.exports).map((path) => `src/${basename(path, '.js')}.ts`),
  outdir: DIST,
  packages: 'external',
  plugins: [copyUsedServerCode],
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
  write: false,
});

// A second dot in a name marks a test or a fixture.
const sources = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
  .filter((name) => /^[^.]+\.ts$/.test(name))
  .map((name) => ({ name, text: readFileSync(join(SOURCE, name), 'utf8') }));

/** Each declaration file is made from its own source alone, so no agent framework has to be installed. */
async function makeDeclarationFiles() {
  const { default: typescript } = await import('typescript');
  return sources.map(({ name, text }) => {
    const { outputText, diagnostics } = typescript.transpileDeclaration(text, { fileName: name });
    const problem = diagnostics?.[0];
    if (problem)
      throw new Error(`${name}: ${typescript.flattenDiagnosticMessageText(problem.messageText, '\n')}`);
    return {
      path: join(DIST, name.replace(/\.ts$/, '.d.ts')),
      text: outputText.replaceAll(".ts';", ".js';"),
    };
  });
}

// Loading TypeScript takes longer than the rest of the build. An empty file named after the hash of all inputs
// marks dist/ as up to date, so that a build which would change nothing can stop here.
const inputs = [sources, outputFiles.map((file) => file.hash), readFileSync(import.meta.filename, 'utf8')];
const stampFile = join(DIST, `${hash('sha256', JSON.stringify(inputs))}.stamp`);
if (!existsSync(stampFile)) {
  const licence = {
    path: join(DIST, 'LICENSE-jose.md'),
    text: readFileSync(join(JOSE, 'LICENSE.md'), 'utf8'),
  };
  const files = [...outputFiles, licence, ...(await makeDeclarationFiles()), { path: stampFile, text: '' }];
  rmSync(DIST, { recursive: true, force: true });
  for (const { path, text } of files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}
