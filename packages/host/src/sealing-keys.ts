import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { SealingKey } from '@countersign/bus';
import { InputError, sha256 } from '@countersign/core';
import { createSecretFile, newKeyPair, readSecretFile, replaceSecretFile } from '@countersign/log';
import * as z from 'zod';

/** The keys to which agents seal their Kafka requests, as a JWK Set. New key files name the last. */
const SEALING_FILE = 'sealing.json';

const keySchema = z.object({
  kty: z.literal('OKP'),
  crv: z.literal('X25519'),
  kid: z.string(),
  x: z.string(),
  d: z.string().optional(),
});
const fileSchema = z.object({ keys: z.array(keySchema) });

const textOf = (keys: readonly SealingKey[]) => `${JSON.stringify({ keys }, null, 2)}\n`;

const publicHalfOf = ({ kty, crv, kid, x }: SealingKey): SealingKey => ({ kty, crv, kid, x });

function generateSealingKey(): SealingKey {
  const { x = '', d } = newKeyPair('x25519').privateKey.export({ format: 'jwk' });
  return { kty: 'OKP', crv: 'X25519', kid: sha256(x).slice(0, 16), x, d };
}

function readSealingKeys(folder: string): SealingKey[] {
  const file = join(folder, SEALING_FILE);
  return existsSync(file) ? readSecretFile(file, fileSchema, 'the sealing keys').keys : [];
}

/** Makes the first key, unless the folder has one. */
export function ensureSealingKey(folder: string): void {
  createSecretFile(join(folder, SEALING_FILE), () => textOf([generateSealingKey()]));
}

/** The earlier keys stay, because agents' key files still name them. */
export function addSealingKey(folder: string): void {
  replaceSecretFile(join(folder, SEALING_FILE), textOf([...readSealingKeys(folder), generateSealingKey()]));
}

/** The public key for a new key file. */
export function presentSealingKey(folder: string): SealingKey {
  const key = readSealingKeys(folder).at(-1);
  if (key) return publicHalfOf(key);
  throw new InputError(
    `${join(folder, SEALING_FILE)} is missing, so the agent could not seal its requests. Run \`countersign cluster prepare\` again, and hand out the folders of the admin and the proposer.`,
  );
}

/** What `cluster prepare` puts in the folders of the proposer and the admin. It reads now, and writes when called. */
export function planSealingFiles(source: string, folders: { proposer: string; admin: string }): () => void {
  const keys = readSealingKeys(source);
  // If the source's file was lost and made anew, the proposer's has the only copy of keys that are still in use.
  const kept = readSealingKeys(folders.proposer).filter(({ kid }) => !keys.some((key) => key.kid === kid));
  return () => {
    replaceSecretFile(join(folders.proposer, SEALING_FILE), textOf([...kept, ...keys]));
    replaceSecretFile(join(folders.admin, SEALING_FILE), textOf(keys.map(publicHalfOf)));
  };
}

/** Finds a private key by its id. It reads the file again whenever that has changed, so a rotation needs no restart. */
export function followSealingKeys(folder: string): (kid: string) => SealingKey | undefined {
  let keys: readonly SealingKey[] = [];
  let readAtMs: number | undefined;
  return (kid) => {
    const changedAtMs = statSync(join(folder, SEALING_FILE), { throwIfNoEntry: false })?.ctimeMs;
    if (changedAtMs !== readAtMs) [keys, readAtMs] = [readSealingKeys(folder), changedAtMs];
    return keys.find((key) => key.kid === kid && key.d !== undefined);
  };
}
