import { createPrivateKey, createPublicKey, sign } from 'node:crypto';

/** What `countersign key create` prints. */
export interface AgentKey {
  readonly logId: string;
  readonly keyId: string;
  readonly agent: string;
  readonly privateKey: string;
  /** The proposer's public key. Key files of the first release have none. */
  readonly sealingKey?: {
    readonly kty: 'OKP';
    readonly crv: 'X25519';
    readonly kid: string;
    readonly x: string;
  };
}

export interface Signer extends Omit<AgentKey, 'privateKey'> {
  sign(bytes: Uint8Array): Uint8Array;
}

export type SealingSigner = Signer & Required<Pick<Signer, 'sealingKey'>>;

/** Takes the key file's text, or its parsed form. */
export function signerOf(key: AgentKey | string): Signer {
  try {
    const { logId, keyId, agent, privateKey, sealingKey } =
      typeof key === 'string' ? (JSON.parse(key.trim()) as AgentKey) : key;
    const secret = createPrivateKey(privateKey);
    const isSound =
      sealingKey === undefined ||
      createPublicKey({ format: 'jwk', key: { ...sealingKey } }).asymmetricKeyType === 'x25519';
    if (logId && keyId && agent && secret.asymmetricKeyType === 'ed25519' && isSound)
      return { logId, keyId, agent, sealingKey, sign: (bytes) => sign(null, bytes, secret) };
  } catch {
    // The parser's error would quote the key.
  }
  throw new TypeError('`key` must be the JSON that `countersign key create NAME` prints.');
}
