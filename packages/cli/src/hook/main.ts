// The entry of dist/hook.cjs. It runs twice for every tool call, so it imports no code from outside this folder.
import { runHook } from './run.ts';

runHook(process.argv.slice(2));
