import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where the tests' large downloads are kept, outside the repository. */
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'countersign-ci');
