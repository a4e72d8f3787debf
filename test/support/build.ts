import { bundleSource } from './bundled-source.js';

/** Tests run the program that users get, so it is built first. */
export async function setup({ vitest }) {
  const isOnlyUnit = vitest.projects.every(({ name }) => name.startsWith('unit'));
  await Promise.all([import('../../scripts/build.js'), isOnlyUnit || bundleSource()]);
}
