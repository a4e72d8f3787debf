import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };

export const PACKAGE = { version: manifest.version, description: manifest.description };

/** The program runs from `dist/`, with `examples/` beside it. */
export const examplePath = (...names: string[]): string =>
  join(import.meta.dirname, '..', 'examples', ...names);
