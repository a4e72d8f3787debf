#!/usr/bin/env node
// Becomes dist/countersign.js. It loads the program's chunks itself, because Node 20 takes bytecode only for scripts.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { loadScript } from './bytecode.js';

/**
 * What scripts/program.js makes of each chunk.
 * @typedef {(module: object, require: unknown, importModule: unknown, importMeta: ImportMeta) => void} Chunk
 */

const requireLibrary = createRequire(import.meta.url);
/** @type {Map<string, unknown>} */
const exportsByChunk = new Map();

/** @param {string} name */
const isChunk = (name) => name.startsWith('./');
/** @type {(name: string) => unknown} */
const requireModule = (name) => (isChunk(name) ? requireChunk(name) : requireLibrary(name));
/** @type {(name: string) => Promise<unknown>} */
const importModule = (name) => (isChunk(name) ? Promise.resolve(name).then(requireChunk) : import(name));

/** @param {string} name */
function requireChunk(name) {
  if (!exportsByChunk.has(name)) {
    const module = { exports: {} };
    /** @type {unknown} */
    const chunk = loadScript(join(import.meta.dirname, 'chunks', name)).runInThisContext();
    /** @type {Chunk} */ (chunk)(module, requireModule, importModule, import.meta);
    exportsByChunk.set(name, module.exports);
  }
  return exportsByChunk.get(name);
}

const { run } = /** @type {{ run: () => Promise<void> }} */ (requireChunk('./run.js'));
await run();
