import { execFileSync, spawn } from 'node:child_process';
import { createCipheriv, createDecipheriv, createPublicKey, diffieHellman } from 'node:crypto';
import { generateKeyPairSync, hash, randomBytes, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/program.ts';

const [, FRAMING] = /```python\n(.*?)```/s.exec(
  readFileSync(join(ROOT, 'docs/reference/formats.md'), 'utf8'),
);
const FRAME = `${FRAMING}
import sys
sys.stdout.buffer.write(intake_message(sys.argv[1], sys.argv[2], sys.stdin.buffer.read()))`;

let python;

/** `python3` may be a version manager's script, which costs ten times as much as the interpreter behind it. */
function frame(keyId, request, signature) {
  python ??= execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], {
    encoding: 'utf8',
  }).trim();
  return execFileSync(python, ['-IS', '-c', FRAME, keyId, request], { input: signature });
}

/** With none of our code: openssl signs, the manual's Python frames, and kcat sends. */
function outsideSender({ folder, topology: { brokers, namespace } }, keyFile) {
  const [pem, signed, message] = ['pem', 'txt', 'bin'].map((end) => join(folder, `${randomUUID()}.${end}`));
  writeFileSync(pem, keyFile.privateKey);

  return function send(request, { keyId = keyFile.keyId, tamper = (text) => text } = {}) {
    writeFileSync(signed, `countersign-intake:${request}`);
    const signature = execFileSync('openssl', ['pkeyutl', '-sign', '-rawin', '-inkey', pem, '-in', signed]);
    writeFileSync(message, frame(keyId, tamper(request), signature));
    execFileSync('kcat', ['-b', brokers.join(), '-P', '-t', `countersign.${namespace}.intake`, message]);
  };
}

const envelopeFor = ({ logId }, fields) => ({
  logId,
  id: randomUUID(),
  expiresAtMs: Date.now() + 120_000,
  ...fields,
});

/** An agent that sends unsealed requests. */
export function outsideAgent(system, keyFile) {
  const send = outsideSender(system, keyFile);
  return (proposal, { keyId = keyFile.keyId, tamper = undefined, ...fields } = {}) => {
    const envelope = envelopeFor(keyFile, fields);
    send(JSON.stringify({ ...envelope, proposal }), { keyId, tamper });
    return { ...envelope, receipt: hash('sha256', `${keyId}:${envelope.id}`) };
  };
}

const base64url = (bytes) => Buffer.from(bytes).toString('base64url');

/** ECDH-ES with A256GCM, written from RFC 7516 and 7518 so that it shares no library with the server. */
function seal(sealingKey, text) {
  const { publicKey: epk, privateKey } = generateKeyPairSync('x25519', {
    publicKeyEncoding: { format: 'jwk' },
  });
  const shared = diffieHellman({
    privateKey,
    publicKey: createPublicKey({ format: 'jwk', key: sealingKey }),
  });
  const context = Buffer.from('\0\0\0\x07A256GCM\0\0\0\0\0\0\0\0\0\0\x01\0');
  const key = hash('sha256', Buffer.concat([Buffer.of(0, 0, 0, 1), shared, context]), 'buffer');
  const header = base64url(JSON.stringify({ alg: 'ECDH-ES', enc: 'A256GCM', kid: sealingKey.kid, epk }));
  const iv = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(header));
  const sealed = Buffer.concat([cipher.update(text), cipher.final()]);
  return [header, '', ...[iv, sealed, cipher.getAuthTag()].map(base64url)].join('.');
}

/** Undefined for an answer under another key. */
function open(answerKey, value) {
  const [header, , ...rest] = `${value}`.split('.');
  const [iv, sealed, tag] = rest.map((part) => Buffer.from(part, 'base64url'));
  const decipher = createDecipheriv('aes-256-gcm', answerKey, iv).setAAD(Buffer.from(header)).setAuthTag(tag);
  try {
    return JSON.parse(`${Buffer.concat([decipher.update(sealed), decipher.final()])}`);
  } catch {
    return undefined;
  }
}

/** An agent that seals. Each copy has an answer key of its own, so that a test can tell their answers apart. */
export function sealingAgent(system, keyFile) {
  const send = outsideSender(system, keyFile);
  return (method, path, body?, fields?) => {
    const [{ keyId, sealingKey }, answerKey] = [keyFile, randomBytes(32)];
    const head = envelopeFor(keyFile, { keyId, answerKey: base64url(answerKey), method, path, ...fields });
    send(
      JSON.stringify({ sealed: seal(sealingKey, `${JSON.stringify(head)}\n${JSON.stringify(body) ?? ''}`) }),
    );
    const receipt = hash('sha256', `${keyId}:${head.id}`);
    const openAmong = ({ keys, values }) =>
      values.flatMap((value, index) => (keys[index] === receipt && open(answerKey, value)) || []);
    return { id: head.id, receipt, openAmong };
  };
}

/** Follows a topic with kcat. `keys` and `values` grow as messages arrive. */
export function followTopic({ brokers, namespace }, name) {
  const topic = `countersign.${namespace}.${name}`;
  const options = ['-o', 'beginning', '-u', '-q', '-f', '%k %R%s', '-X', 'fetch.wait.max.ms=100'];
  const kcat = spawn('kcat', ['-b', brokers.join(), '-C', '-t', topic, ...options]);
  const [keys, values] = [[], []];
  let rest = Buffer.alloc(0);
  kcat.stdout.on('data', (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    for (let space; (space = rest.indexOf(' ')) >= 0 && rest.length >= space + 5;) {
      const end = space + 5 + rest.readInt32BE(space + 1);
      if (rest.length < end) return;
      keys.push(`${rest.subarray(0, space)}`);
      values.push(rest.subarray(space + 5, end));
      rest = rest.subarray(end);
    }
  });
  return { keys, values, stop: () => kcat.kill('SIGKILL') };
}
