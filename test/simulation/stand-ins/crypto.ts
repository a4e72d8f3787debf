// Takes the place of node:crypto. Ed25519 would be most of a run's time, so a signature is the key's
// name and the signed bytes: it still tells keys and contents apart, which is all that a run asks of it.
import { kernel } from '../kernel.ts';

export * from 'node:crypto';

const signatureOf = (bytes, key) => `${key}:${bytes.toString('latin1')}`;

/** With a callback the work is done on the thread pool, where later work may finish first. */
function deliver(result, callBack) {
  if (!callBack) return result;
  kernel.after(kernel.random.between(0, 2), kernel.host, () => callBack(null, result));
  return undefined;
}

export const sign = (_, bytes, key, callBack) =>
  deliver(Buffer.from(signatureOf(bytes, key), 'latin1'), callBack);

export const verify = (_, bytes, key, signature, callBack) =>
  deliver(signature.toString('latin1') === signatureOf(bytes, key), callBack);
