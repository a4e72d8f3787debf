// Freezes what this version stores, beside the countersign.yaml in a new folder: node test/formats/freeze.js FOLDER
import { existsSync } from 'node:fs';
import { register } from 'node:module';
import { join, resolve } from 'node:path';

const folder = resolve(process.argv[2] ?? '');
if (!existsSync(join(folder, 'countersign.yaml')) || existsSync(join(folder, 'data'))) {
  console.error('Name a folder that holds a countersign.yaml and nothing frozen.');
  process.exit(2);
}
await import('../../scripts/build.js');
register('../support/typescript-hooks.js', import.meta.url);
await (await import('./freeze.ts')).freeze(folder);
