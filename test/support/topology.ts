import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, inject } from 'vitest';
import { embeddedTopology } from './embedded.ts';
import { ROOT } from './program.ts';

const chosenByFile = new Map();
const thisFile = () => relative(ROOT, expect.getState().testPath);

/** For a test file that needs a cluster of its own kind, or none. Later deployments of that file get it. */
export const chooseCluster = (options) => void chosenByFile.set(thisFile(), options);

function clusterOfThisFile() {
  if (chosenByFile.has(thisFile())) return chosenByFile.get(thisFile());
  return inject('clusterByFile')?.[thisFile()];
}

/** The store's URL goes in a file, since it holds a password. */
async function storeOption({ folder, store }) {
  const url =
    store ??
    (inject('postgres') && (await (await import('./postgres.ts')).newPostgresLog(inject('postgres'))));
  if (!url) return undefined;
  writeFileSync(join(folder, 'store.url'), url);
  return `@${join(folder, 'store.url')}`;
}

async function oneServer({ inProcess, killable }) {
  if (killable) return (await import('./killable.ts')).killableTopology;
  return inProcess ? (await import('./in-process.ts')).inProcessTopology : embeddedTopology;
}

/** What the end-to-end suite runs on. Each project in vitest.config.js makes its choice. */
export async function createTopology({ inProcess, ...options }) {
  const cluster = clusterOfThisFile();
  if (!cluster) {
    const create = await oneServer({ inProcess, killable: options.killable });
    return create({ ...options, store: await storeOption(options) });
  }
  const { clusterTopology } = await import('./cluster.ts');
  return clusterTopology({ ...options, inProcess, ...cluster });
}
