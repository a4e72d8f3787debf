// Takes the place of node:crypto. Ed25519 would be most of a run's time, so a signature is the key's
// name and the signed bytes: it still tells keys and contents apart, which is all that a run asks of it.
export * from 'node:crypto';

export const sign = (_, bytes, key) => Buffer.from(`${key}:${bytes.toString('latin1')}`, 'latin1');

export const verify = (_, bytes, key, signature) =>
  signature.toString('latin1') === `${key}:${bytes.toString('latin1')}`;
