import { randomUUID } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { basename, dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '@countersign/core';
import { build, type BuildFailure, type BuildOptions, type Message, type Plugin } from 'esbuild';
import { unlessAbsent } from '../paths.ts';

const describe = ({ location, text }: Message): string =>
  location ? `${location.file}:${location.line}: ${text}` : text;

async function compile(file: string, options: BuildOptions): Promise<string> {
  try {
    const { outputFiles } = await build({
      bundle: true,
      format: 'esm',
      platform: 'node',
      target: 'node20.19',
      absWorkingDir: dirname(file),
      // Neither comments, layout nor a tsconfig.json that happens to lie above the file reach the text.
      tsconfigRaw: {},
      minifyWhitespace: true,
      legalComments: 'none',
      ignoreAnnotations: true,
      logLevel: 'silent',
      ...options,
      write: false,
    });
    return outputFiles.map((output) => output.text).join('');
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (errors === undefined) throw error;
    throw new InputError(`The module ${basename(file)} cannot be loaded. ${errors.map(describe).join('; ')}`);
  }
}

/** One text for a file and all that it imports by path. Nothing in it is run. */
export async function bundle(path: string): Promise<string> {
  const file = await unlessAbsent(realpath(path));
  if (file === undefined) throw new InputError(`There is no module at ${path}.`);
  return compile(file, { entryPoints: [file], packages: 'external' });
}

/** Code that runs from memory has no folder to find packages from, so each name becomes a location. */
const packagesFrom = (resolveDir: string): Plugin => ({
  name: 'packages',
  setup(linker) {
    linker.onResolve({ filter: /./ }, async ({ path, kind, pluginData }) => {
      if (pluginData === 'locating' || isBuiltin(path)) return undefined;
      const found = await linker.resolve(path, { kind, resolveDir, pluginData: 'locating' });
      if (found.errors.length > 0) return { errors: [{ text: `Install the package "${path}" beside it.` }] };
      return { path: pathToFileURL(found.path).href, external: true };
    });
  },
});

/** Runs the text that `bundle` gave. The user's files are not read again, so an edit since has no effect. */
export async function run(code: string, path: string): Promise<Readonly<Record<string, unknown>>> {
  const file = (await unlessAbsent(realpath(path))) ?? path;
  const url = pathToFileURL(file).href;
  const linked = await compile(file, {
    stdin: { contents: code, sourcefile: basename(file) },
    plugins: [packagesFrom(dirname(file))],
    // Packages are found by Node's rules, not a bundler's.
    conditions: [],
    mainFields: ['main'],
    define: {
      'import.meta.url': JSON.stringify(url),
      'import.meta.dirname': JSON.stringify(dirname(file)),
      'import.meta.filename': JSON.stringify(file),
    },
    banner: {
      js: `const require = process.getBuiltinModule('module').createRequire(${JSON.stringify(url)});`,
    },
    // The name keeps the text out of stack traces, and the id gives each connection its own instance.
    footer: { js: `// ${randomUUID()}\n//# sourceURL=${url}` },
  });
  const source = `data:text/javascript;base64,${Buffer.from(linked).toString('base64')}`;
  return (await import(source)) as Record<string, unknown>;
}
