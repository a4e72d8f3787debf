import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, isAgentKeyId, listIssued, TOKENS, type SignerName } from '@countersign/core';
import { Journal, keyFileOf, KEYRING_FILE, readKeyring, readSigningKey, rotateKey } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import { keysFolderOf, reachesLog, withLog, type LocalOptions } from './log.ts';
import { retireReplacedKeys } from './rotation.ts';
import { addSealingKey } from './sealing-keys.ts';

interface Rotated {
  readonly signer: SignerName;
  readonly keyId: string;
  /** False where the log is out of reach. The next command that has the admin key and the log retires the old key. */
  readonly retired: boolean;
  /** Live tokens of the first release, which the holder of a retired admin key could sign again. */
  readonly replaceTokens: readonly string[];
}

/** Whoever has stolen the proposer's signing key has its sealing keys too. */
function replaceKeys(folder: string, signer: SignerName): string {
  const keyId = rotateKey(folder, signer);
  if (signer === 'proposer') addSealingKey(folder);
  return keyId;
}

export async function rotateAndRetire(options: LocalOptions, signer: SignerName): Promise<Rotated> {
  const folder = keysFolderOf(options);
  if (existsSync(join(folder, KEYRING_FILE)) && !existsSync(keyFileOf(folder, 'admin')))
    throw new InputError(
      `${folder} has no admin key. Rotate in the data folder that holds every key, or put admin.key back from a backup.`,
    );
  if (!reachesLog(options))
    return { signer, keyId: replaceKeys(folder, signer), retired: false, replaceTokens: [] };

  return withLog(options, async ({ reader }) => {
    // The old admin key records its own retirement, which running services can verify before they have the new keyring.
    const journal = new Journal(reader, readSigningKey(folder, 'admin', reader.keyring), REAL_WORLD);
    await journal.signingKey();
    const keyId = replaceKeys(folder, signer);
    await retireReplacedKeys(journal, folder, readKeyring(join(folder, KEYRING_FILE)), await reader.trust());

    const tokens = await reader.load(TOKENS);
    const replaceTokens = (signer === 'admin' ? listIssued(tokens) : [])
      .filter(
        ({ tokenId, tokenHash }) => !tokenHash && !isAgentKeyId(tokenId) && !tokens.revoked.has(tokenId),
      )
      .filter(({ expiresAtMs }) => (expiresAtMs ?? Infinity) > REAL_WORLD.nowMs())
      .map(({ tokenId }) => tokenId);
    return { signer, keyId, retired: true, replaceTokens };
  });
}
