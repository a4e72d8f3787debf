import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, verify } from 'node:crypto';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { signOnThreadPool } from './signatures.ts';

test('an event is still signed while every thread of the pool waits for a file', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-pool-'));
  const pipe = join(folder, 'pipe');
  execFileSync('mkfifo', [pipe]);
  const stuck = Array.from({ length: Number(process.env.UV_THREADPOOL_SIZE ?? 4) }, () => open(pipe));
  onTestFinished(async () => {
    const writer = openSync(pipe, 'w');
    await Promise.all(stuck.map(async (file) => (await file).close()));
    closeSync(writer);
    rmSync(folder, { recursive: true });
  });

  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const bytes = Buffer.from('a stop');
  expect(verify(null, bytes, publicKey, await signOnThreadPool(bytes, privateKey))).toBe(true);
});
