// Builds the program: a launcher, and the chunks that it loads as scripts, each with its bytecode.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, transform } from 'esbuild';
import { bundleServer, ROOT } from './bundle.js';
import { saveBytecode } from './bytecode.js';
import { precompileMetaSchema } from './meta-schema.js';

/**
 * Turns an ES module into the function that the launcher calls. esbuild can split a bundle only into ES modules.
 * @param {string} text
 */
async function asScript(text) {
  const { code } = await transform(text, {
    format: 'cjs',
    target: 'node20.19',
    define: { 'import.meta': 'importMeta' },
  });
  const body = code
    // A script that comes from bytecode cannot import by itself.
    .replaceAll(/\bimport\(/g, 'importModule(')
    // This copy would put a second, slow getter into every call between two chunks.
    .replace(/^module\.exports = __toCommonJS\((\w+)\);$/m, 'module.exports = $1;');
  return `(function (module, require, importModule, importMeta) {\n'use strict';\n${body}})\n`;
}

/**
 * Gives the files that went into the program.
 * @param {string} folder
 */
export async function buildProgram(folder) {
  const outdir = join(folder, 'chunks');
  const { metafile, outputFiles = [] } = await bundleServer({
    entryPoints: { run: 'packages/cli/src/run.ts' },
    outdir,
    // The launcher supplies `require`.
    banner: {},
    plugins: [precompileMetaSchema],
    write: false,
  });
  mkdirSync(outdir, { recursive: true });
  await Promise.all(
    outputFiles.map(async ({ path, text }) => {
      writeFileSync(path, await asScript(text));
      saveBytecode(path);
    }),
  );
  await build({
    absWorkingDir: ROOT,
    entryPoints: { countersign: 'scripts/launcher.js' },
    outdir: folder,
    bundle: true,
    format: 'esm',
    platform: 'node',
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}
