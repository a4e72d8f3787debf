import { execFileSync, spawn } from 'node:child_process';
import { hash, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/program.ts';

const [, FRAMING] = /```python\n(.*?)```/s.exec(
  readFileSync(join(ROOT, 'docs/reference/formats.md'), 'utf8'),
);
const FRAME = `${FRAMING}
import sys
sys.stdout.buffer.write(intake_message(sys.argv[1], sys.argv[2], sys.stdin.buffer.read()))`;

/** An agent with none of our code: openssl signs, the manual's Python frames, and kcat sends. */
export function outsideAgent({ folder, topology: { brokers, namespace } }, keyFile) {
  const [pem, signed, message] = ['pem', 'txt', 'bin'].map((end) => join(folder, `${randomUUID()}.${end}`));
  writeFileSync(pem, keyFile.privateKey);

  return function send(proposal, { keyId = keyFile.keyId, tamper = (text) => text, ...fields } = {}) {
    const envelope = { logId: keyFile.logId, id: randomUUID(), expiresAtMs: Date.now() + 120_000, ...fields };
    const request = JSON.stringify({ ...envelope, proposal });
    writeFileSync(signed, `countersign-intake:${request}`);
    const input = execFileSync('openssl', ['pkeyutl', '-sign', '-rawin', '-inkey', pem, '-in', signed]);
    writeFileSync(message, execFileSync('python3', ['-c', FRAME, keyId, tamper(request)], { input }));
    execFileSync('kcat', ['-b', brokers.join(), '-P', '-t', `countersign.${namespace}.intake`, message]);
    return { ...envelope, receipt: hash('sha256', `${keyId}:${envelope.id}`) };
  };
}

/** Follows a topic with kcat. `values` grows as messages arrive. */
export function followTopic({ brokers, namespace }, name) {
  const topic = `countersign.${namespace}.${name}`;
  const options = ['-o', 'beginning', '-u', '-q', '-f', '%R%s', '-X', 'fetch.wait.max.ms=100'];
  const kcat = spawn('kcat', ['-b', brokers.join(), '-C', '-t', topic, ...options]);
  const values = [];
  let rest = Buffer.alloc(0);
  kcat.stdout.on('data', (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 4 && rest.length >= 4 + rest.readInt32BE()) {
      values.push(rest.subarray(4, 4 + rest.readInt32BE()));
      rest = rest.subarray(4 + rest.readInt32BE());
    }
  });
  return { values, stop: () => kcat.kill('SIGKILL') };
}
