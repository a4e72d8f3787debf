// The first Node process of the sandbox. It prints the summary, and its exit ends every server.
import { register } from 'node:module';
import { networkNamespace } from './sandbox.js';

const { outerNamespace, ...options } = JSON.parse(process.argv[2] ?? '{}');
if (!outerNamespace || outerNamespace === networkNamespace())
  throw new Error('This changes the network that it runs in. Start it with test/hosts/run.js.');

register('../support/typescript-hooks.js', import.meta.url);
const { runFaultTest } = await import('./fault-test.ts');
process.stdout.write(JSON.stringify(await runFaultTest(options)), () => process.exit(0));
