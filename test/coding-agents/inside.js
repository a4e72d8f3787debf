// The first Node process of the sandbox. It prints what was seen, and its exit ends every other process.
import { register } from 'node:module';
import { networkInterfaces } from 'node:os';

if (process.env.HOME || Object.keys(networkInterfaces()).join() !== 'lo')
  throw new Error('A coding agent may run only in the sandbox. Start this through sandbox.js.');

register('../support/typescript-hooks.js', import.meta.url);
const { play } = await import('./conversation.ts');
process.stdout.write(JSON.stringify(await play(...process.argv.slice(2))), () => process.exit(0));
