// The entry for a bundle of plain ES modules, as the fault test builds. Users start at scripts/launcher.js.
import { run } from './run.ts';

await run();
