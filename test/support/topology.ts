import { inject } from 'vitest';
import { embeddedTopology } from './embedded.ts';

let chosen = inject('cluster');

/** For a test file that needs a cluster of its own kind, or none. Later deployments of that file get it. */
export const chooseCluster = (options) => void (chosen = options);

/** What the end-to-end suite runs on. Each project in vitest.config.js makes its choice. */
export async function createTopology({ inProcess, ...options }) {
  if (!chosen && inProcess) return (await import('./in-process.ts')).inProcessTopology(options);
  if (!chosen) return embeddedTopology(options);
  const { clusterTopology } = await import('./cluster.ts');
  return clusterTopology({ ...options, inProcess, ...chosen });
}
