import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  randomUUID,
  type KeyObject,
} from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf, sha256, SIGNERS } from '@countersign/core';
import type { Keyring, SignerName, SigningKey } from '@countersign/core';
import { z } from 'zod';

export const KEYRING_FILE = 'keyring.json';

const keyringSchema = z.object({
  logId: z.string(),
  keys: z.array(z.object({ id: z.string(), signer: z.enum(SIGNERS), publicKey: z.string() })),
});

export const keyFileOf = (folder: string, signer: SignerName): string => join(folder, `${signer}.key`);

const rawOf = (publicKey: KeyObject) => publicKey.export({ format: 'jwk' }).x ?? '';
const idOf = (publicKey: KeyObject) => sha256(rawOf(publicKey)).slice(0, 16);

/** Writes a new private key, and returns its entry for the keyring. */
export function generateKey(file: string, signer: SignerName): z.infer<typeof keyringSchema>['keys'][number] {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  writeFileSync(file, privateKey.export({ format: 'pem', type: 'pkcs8' }), { mode: 0o600, flush: true });
  return { id: idOf(publicKey), signer, publicKey: rawOf(publicKey) };
}

/** Starts a new log's keys. The folder appears whole or not at all, so first starts may race. */
export function createKeys(folder: string): void {
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}-`);
  try {
    const keys = SIGNERS.map((signer) => generateKey(keyFileOf(draft, signer), signer));
    const keyring = JSON.stringify({ logId: randomUUID(), keys }, null, 2);
    writeFileSync(join(draft, KEYRING_FILE), `${keyring}\n`, { flush: true });
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!existsSync(join(folder, KEYRING_FILE))) throw error;
  }
}

export function readKeyring(file: string): Keyring {
  try {
    const { logId, keys } = keyringSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    const trusted = keys.map(({ id, signer, publicKey: x }) => {
      const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
      return [id, { signer, publicKey }] as const;
    });
    return { logId, keys: new Map(trusted) };
  } catch (cause) {
    const why = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    throw new InputError(`Cannot read the keyring ${file}: ${why}`, { cause });
  }
}

export function readSigningKey(folder: string, signer: SignerName, keyring: Keyring): SigningKey {
  const file = keyFileOf(folder, signer);
  try {
    const privateKey = createPrivateKey(readFileSync(file));
    const id = idOf(createPublicKey(privateKey));
    if (keyring.keys.get(id)?.signer !== signer)
      throw new Error(`the keyring does not list it for ${signer}`);
    return { id, signer, privateKey };
  } catch (cause) {
    throw new InputError(`Cannot use the ${signer} key ${file}: ${messageOf(cause)}`, { cause });
  }
}
