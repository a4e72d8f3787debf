import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  randomUUID,
  type KeyObject,
} from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf, sha256, SIGNERS } from '@countersign/core';
import type { Keyring, SignerName, SigningKey, TrustedKey } from '@countersign/core';
import * as z from 'zod';
import { createNamesSecret } from './names-secret.ts';
import { replaceSecretFile } from './secret-files.ts';

export const KEYRING_FILE = 'keyring.json';

const keyringSchema = z.object({
  logId: z.string(),
  keys: z.array(z.object({ id: z.string(), signer: z.enum(SIGNERS), publicKey: z.string() })),
});

type KeyringFile = z.infer<typeof keyringSchema>;

export const keyFileOf = (folder: string, signer: SignerName): string => join(folder, `${signer}.key`);

const rawOf = (publicKey: KeyObject) => publicKey.export({ format: 'jwk' }).x ?? '';
const idOf = (publicKey: KeyObject) => sha256(rawOf(publicKey)).slice(0, 16);

export const publicKeyOf = (raw: string): KeyObject =>
  createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: raw } });

/**
 * Node can hang for good when it exports the very object that it generated as a JWK: collecting the finished job takes
 * the lock that the export holds. So the key is generated as text, and read back.
 */
export function newKeyPair(curve: 'ed25519' | 'x25519'): { privateKey: KeyObject; publicKey: KeyObject } {
  const generated = generateKeyPairSync(curve as 'ed25519', {
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  return {
    privateKey: createPrivateKey(generated.privateKey),
    publicKey: createPublicKey(generated.publicKey),
  };
}

/** The private half as PEM, and the public half in base64url. */
export function generateKeyPair(): { id: string; privateKey: string; publicKey: string } {
  const { privateKey, publicKey } = newKeyPair('ed25519');
  const pem = privateKey.export({ format: 'pem', type: 'pkcs8' }).toString();
  return { id: idOf(publicKey), privateKey: pem, publicKey: rawOf(publicKey) };
}

/** Writes a new private key, and returns its entry for the keyring. */
function generateKey(file: string, signer: SignerName): KeyringFile['keys'][number] {
  const { id, privateKey, publicKey } = generateKeyPair();
  replaceSecretFile(file, privateKey);
  return { id, signer, publicKey };
}

const writeKeyring = (folder: string, keyring: KeyringFile) =>
  replaceSecretFile(join(folder, KEYRING_FILE), `${JSON.stringify(keyring, null, 2)}\n`);

/** Starts a new log's keys. The folder appears whole or not at all, so first starts may race. */
export function createKeys(folder: string): void {
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}-`);
  try {
    const keys = SIGNERS.map((signer) => generateKey(keyFileOf(draft, signer), signer));
    writeKeyring(draft, { logId: randomUUID(), keys });
    createNamesSecret(draft, false);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!existsSync(join(folder, KEYRING_FILE))) throw error;
  }
}

function parseKeyring(file: string): KeyringFile {
  try {
    return keyringSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (cause) {
    const why = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    throw new InputError(`Cannot read the keyring ${file}: ${why}`, { cause });
  }
}

export function readKeyring(file: string): Keyring {
  const { logId, keys } = parseKeyring(file);
  try {
    const trusted = keys.map(
      ({ id, signer, publicKey }) => [id, { signer, publicKey: publicKeyOf(publicKey) }] as const,
    );
    return { logId, keys: new Map(trusted) };
  } catch (cause) {
    throw new InputError(`Cannot read the keyring ${file}: ${messageOf(cause)}`, { cause });
  }
}

/** Looks at the file again for a key that it does not know, so a rotation needs no restart of those who verify. */
export function followKeyring(file: string): Keyring {
  const changeTimeMs = () => statSync(file, { throwIfNoEntry: false })?.ctimeMs;
  let readAtMs = changeTimeMs();
  const { logId, keys } = readKeyring(file);

  class FollowedKeys extends Map<string, TrustedKey> {
    override get(id: string): TrustedKey | undefined {
      if (!this.has(id) && changeTimeMs() !== readAtMs) {
        readAtMs = changeTimeMs();
        const now = readKeyring(file);
        if (now.logId === logId) for (const [keyId, key] of now.keys) this.set(keyId, key);
      }
      return super.get(id);
    }
  }
  return { logId, keys: new FollowedKeys(keys) };
}

/** Replaces a private key and returns the new id. The old public key stays, so that its past still verifies. */
export function rotateKey(folder: string, signer: SignerName): string {
  const { logId, keys } = parseKeyring(join(folder, KEYRING_FILE));
  const { id, privateKey, publicKey } = generateKeyPair();
  // The keyring is written first, so a crash between the two writes leaves the old key in use.
  writeKeyring(folder, { logId, keys: [...keys, { id, signer, publicKey }] });
  replaceSecretFile(keyFileOf(folder, signer), privateKey);
  return id;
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

/** A key that reads its file again for as long as it is withdrawn, so a rotation needs no restart of those who sign. */
export function followSigningKey(
  folder: string,
  signer: SignerName,
  keyring: Keyring,
  isWithdrawn: (keyId: string) => boolean,
): SigningKey {
  let key = readSigningKey(folder, signer, keyring);
  function present(): SigningKey {
    try {
      if (isWithdrawn(key.id)) key = readSigningKey(folder, signer, keyring);
    } catch (error) {
      // The new key file arrived before the keyring that lists it. The old key stays for now, and the journal refuses
      // to sign with it.
      if (!(error instanceof InputError)) throw error;
    }
    return key;
  }
  return {
    signer,
    get id() {
      return present().id;
    },
    // Only reading `id` reloads the key, so a caller who reads `id` and then `privateKey` gets a matching pair.
    get privateKey() {
      return key.privateKey;
    },
  };
}
