import { spawnSync } from 'node:child_process';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('a new key can be exported while garbage is being collected', { timeout: 90_000 }, async () => {
  const contents = `
    import { newKeyPair } from './keys.ts';
    for (let keys = 0; keys < 200; keys++) {
      const { publicKey } = newKeyPair('ed25519');
      for (let exports = 0; exports < 300; exports++) publicKey.export({ format: 'jwk' });
    }`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles } = await build({ stdin, bundle: true, platform: 'node', write: false });
  // In a process of its own, since the fault is a deadlock. A small heap is collected often.
  const options = { input: outputFiles[0].text, timeout: 60_000, killSignal: 'SIGKILL' };
  expect(spawnSync(process.execPath, ['--max-semi-space-size=1'], options).status).toBe(0);
});
