import { embeddedTopology } from './embedded.ts';

/** What the end-to-end suite runs on. */
export const createTopology = async (options) => embeddedTopology(options);
