import { sign, type KeyObject } from 'node:crypto';

/** File reads share the pool, and a disk that hangs must not keep a stop from being recorded. */
const POOL_PATIENCE_MS = 1000;

export const signHere = (bytes: Buffer, key: KeyObject): Buffer => sign(null, bytes, key);

export async function signOnThreadPool(bytes: Buffer, key: KeyObject): Promise<Buffer> {
  const signature = await new Promise<Buffer | undefined>((resolve) => {
    const timer = setTimeout(resolve, POOL_PATIENCE_MS, undefined);
    sign(null, bytes, key, (error, signed) => {
      clearTimeout(timer);
      resolve(error ? undefined : signed);
    });
  });
  return signature ?? signHere(bytes, key);
}
