// Builds this package's dist/, which the main package also ships as `countersign/client`.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';

const here = import.meta.dirname;
const dist = join(here, 'dist');
const manifest = JSON.parse(readFileSync(join(here, 'package.json'), 'utf8'));

// The Kafka entry borrows from the bus, and the bus from the core. Only what is used may come along, or users
// would need all that the core imports.
const core = join(here, '../core/src');
const onlyWhatIsUsed = {
  name: 'only-what-is-used',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path, resolveDir }) => {
      if (path === '@countersign/core') return { path: join(core, 'index.ts'), sideEffects: false };
      if (!resolveDir.startsWith(core)) return undefined;
      const external = !path.startsWith('.');
      return { path: external ? path : join(resolveDir, path), external, sideEffects: false };
    });
  },
};

const { outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: Object.values(manifest.exports).map((path) => `src/${basename(path, '.js')}.ts`),
  outdir: 'dist',
  packages: 'external',
  plugins: [onlyWhatIsUsed],
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
  write: false,
});

const sources = readdirSync(join(here, 'src'), { recursive: true })
  .filter((name) => /^[^.]+\.ts$/.test(name))
  .map((name) => ({ name, text: readFileSync(join(here, 'src', name), 'utf8') }));

/** Each file is declared from its own text, so no framework has to be installed. */
function declarations() {
  const typescript = createRequire(import.meta.url)('typescript');
  return sources.map(({ name, text }) => {
    const { outputText, diagnostics } = typescript.transpileDeclaration(text, { fileName: name });
    if (diagnostics.length > 0) throw new Error(`${name}: ${diagnostics[0].messageText}`);
    return {
      path: join(dist, name.replace(/\.ts$/, '.d.ts')),
      text: outputText.replaceAll(".ts';", ".js';"),
    };
  });
}

// Loading TypeScript takes longer than all the rest, so a build that would change nothing stops here.
const inputs = [sources, outputFiles.map(({ hash }) => hash), readFileSync(import.meta.filename, 'utf8')];
const stamp = join(dist, `${createHash('sha256').update(JSON.stringify(inputs)).digest('hex')}.stamp`);
if (!existsSync(stamp)) {
  rmSync(dist, { recursive: true, force: true });
  for (const { path, text } of [...outputFiles, ...declarations(), { path: stamp, text: '' }]) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}
