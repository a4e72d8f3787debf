// What this machine's disk and Ed25519 cost by themselves.
import { generateKeyPairSync, randomBytes, sign, verify } from 'node:crypto';
import { closeSync, fsyncSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { underLoad } from '../harness/figures.js';
import { DATA_FOLDER, SECONDS } from '../harness/settings.js';

const medianMsOf = async (call) =>
  (await underLoad(call, { inFlight: 1, warmUpSeconds: SECONDS / 20, seconds: SECONDS / 5 })).medianMs;

export async function measureFloor() {
  const folder = mkdtempSync(join(DATA_FOLDER, 'countersign-bench-'));
  const fd = openSync(join(folder, 'pages'), 'w');
  const page = randomBytes(4096);
  const flushAt = (position) => () => {
    writeSync(fd, page, 0, page.length, position);
    fsyncSync(fd);
  };
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const message = randomBytes(82);
  const signature = sign(null, message, privateKey);
  try {
    return {
      appendAndFlushMs: await medianMsOf(flushAt(null)),
      overwriteAndFlushMs: await medianMsOf(flushAt(0)),
      signMs: await medianMsOf(() => sign(null, message, privateKey)),
      verifyMs: await medianMsOf(() => verify(null, message, publicKey, signature)),
    };
  } finally {
    closeSync(fd);
    rmSync(folder, { recursive: true });
  }
}
