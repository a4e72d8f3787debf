import { createHmac } from 'node:crypto';
import { isSameSecret } from '@countersign/http';

/** As Slack advises. */
const MAX_AGE_MS = 5 * 60_000;

export interface SignedRequest {
  readonly timestamp: string;
  readonly signature: string;
  /** As it arrived, before any decoding. */
  readonly body: Buffer;
}

export function isSignedWith(secret: string, { timestamp, signature, body }: SignedRequest): boolean {
  const expected = createHmac('sha256', secret).update(`v0:${timestamp}:`).update(body).digest('hex');
  return isSameSecret(signature, `v0=${expected}`);
}

export const isRecent = ({ timestamp }: SignedRequest, nowMs: number): boolean =>
  /^\d{1,12}$/.test(timestamp) && Math.abs(nowMs - Number(timestamp) * 1000) <= MAX_AGE_MS;
