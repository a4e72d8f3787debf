import { kernel } from './kernel.ts';

export const SIGNERS = ['proposer', 'policy', 'approval', 'executor', 'projector', 'admin'];

export const LOG_ID = 'simulated-log';

export const tokenIdOf = (name) => `token_${name}`;

export const signerOf = (keyId) => keyId.split('-')[0];

// Under the stand-in for signatures, both halves of a key are its id.
export const keyWithId = (id) => ({ id, signer: signerOf(id), privateKey: id });

/** The keys of one run. Every process sees a new keyring at once, and is given a new private key later. */
export class KeyFolder {
  keyring = { logId: LOG_ID, keys: new Map() };
  present = {};

  constructor() {
    for (const signer of SIGNERS) this.addKey(signer);
  }

  addKey(signer) {
    const id = `${signer}-${this.keyring.keys.size}`;
    this.keyring.keys.set(id, { signer, publicKey: id });
    this.present[signer] = keyWithId(id);
  }

  isReplaced(keyId) {
    return this.present[signerOf(keyId)].id !== keyId;
  }

  /** As `followSigningKey`, which reads files. */
  follow(signer, reader, host) {
    let key = this.present[signer];
    const renewed = () => {
      if (reader.isWithdrawn(key.id) && kernel.nowMs >= host.hasKeysAtMs) key = this.present[signer];
      return key;
    };
    return {
      signer,
      get id() {
        return renewed().id;
      },
      get privateKey() {
        return key.privateKey;
      },
    };
  }
}
