import { createPrivateKey, sign } from 'node:crypto';

/** What `countersign key create` prints. */
export interface AgentKey {
  readonly logId: string;
  readonly keyId: string;
  readonly agent: string;
  readonly privateKey: string;
}

export interface Signer extends Omit<AgentKey, 'privateKey'> {
  sign(bytes: Uint8Array): Uint8Array;
}

/** Takes the key file's text, or its parsed form. */
export function signerOf(key: AgentKey | string): Signer {
  try {
    const { logId, keyId, agent, privateKey } = typeof key === 'string' ? (JSON.parse(key) as AgentKey) : key;
    const secret = createPrivateKey(privateKey);
    if (logId && keyId && agent && secret.asymmetricKeyType === 'ed25519')
      return { logId, keyId, agent, sign: (bytes) => sign(null, bytes, secret) };
  } catch {
    // The parser's error would quote the key.
  }
  throw new TypeError('`key` must be the JSON that `countersign key create NAME` prints.');
}
