import { join } from 'node:path';

/** The program runs from `dist/`, with `examples/` beside it. */
export const examplePath = (...names: string[]): string =>
  join(import.meta.dirname, '..', 'examples', ...names);

export const hookPath = (): string => join(import.meta.dirname, '..', 'dist', 'hook.cjs');
