import { createHmac } from 'node:crypto';
import { InputError, isoTime } from '@countersign/core';
import type { OutgoingNotice } from './notice.ts';

const MIN_KEY_BYTES = 24;
const MAX_KEY_BYTES = 64;

export function parseSigningKeys(secrets: string): Buffer[] {
  return secrets
    .trim()
    .split(/\s+/)
    .map((secret) => {
      const key = Buffer.from(/^whsec_([A-Za-z0-9+/]+={0,2})$/.exec(secret)?.[1] ?? '', 'base64');
      if (key.length >= MIN_KEY_BYTES && key.length <= MAX_KEY_BYTES) return key;
      throw new InputError(
        `Its secret must be whsec_ followed by ${MIN_KEY_BYTES} to ${MAX_KEY_BYTES} random bytes in base64.`,
      );
    });
}

/** A request as Standard Webhooks lays it down. `id` stays the same through retries; the time does not. */
export function webhookRequest(
  { type, aroseAtMs, headline, link, facts, privateFacts }: OutgoingNotice,
  { id, nowMs, keys }: { readonly id: string; readonly nowMs: number; readonly keys: readonly Buffer[] },
) {
  const data = { text: headline, url: link, ...facts, private: privateFacts };
  const body = JSON.stringify({ type, timestamp: isoTime(aroseAtMs), data });
  const timestamp = String(Math.floor(nowMs / 1000));
  const signatures = keys.map(
    (key) => `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`,
  );
  return {
    body,
    headers: { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures.join(' ') },
  };
}
