import { randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import { lookUp, suggest, type Configuration } from '@countersign/config';
import {
  InputError,
  isoTime,
  linkKeyOf,
  parseDurationMs,
  PASSKEY_ID_PREFIX,
  PASSKEYS,
} from '@countersign/core';
import type { PasskeyEvent } from '@countersign/core';
import { randomId, REAL_WORLD } from '@countersign/process';
import type { Log } from './log.ts';

/** Browsers make passkeys only for a host's name, and only over https or on localhost. */
function originForPasskeys(address: string): string {
  const url = new URL(address);
  if (url.hostname === '127.0.0.1') url.hostname = 'localhost';
  const isAddress = isIP(url.hostname) !== 0 || url.hostname.startsWith('[');
  if (isAddress || (url.protocol !== 'https:' && url.hostname !== 'localhost'))
    throw new InputError(
      `Browsers make no passkey for ${url.origin}. Set public_url to an https address with a host's name.`,
    );
  return url.origin;
}

/** Makes a link with which a person enrols one passkey. Its secret is in the fragment, which reaches no proxy's log. */
export async function inviteToEnrol(
  log: Log,
  { document }: Configuration,
  request: { readonly name: string; readonly origin: string; readonly ttl: string },
) {
  const { name } = request;
  if (!lookUp(document.people, name)) {
    const advice = suggest(name, Object.keys(document.people));
    throw new InputError(
      `Only someone who is listed under \`people\` can have a passkey, and ${JSON.stringify(name)} is not. ${advice}`,
    );
  }
  const origin = originForPasskeys(request.origin);
  const passkeyId = randomId(REAL_WORLD, PASSKEY_ID_PREFIX);
  const secret = randomBytes(24).toString('base64url');
  const expiresAtMs = REAL_WORLD.nowMs() + parseDurationMs(request.ttl);
  const data = { passkeyId, name, origin, linkKey: linkKeyOf(secret), expiresAtMs };
  await log
    .signer('admin')
    .journal.record(PASSKEYS, (): PasskeyEvent[] => [{ type: 'PasskeyInvited', data }]);
  const url = `${origin}/inbox/passkeys/enrol/${passkeyId}#${secret}`;
  return { id: passkeyId, name, url, expiresAt: isoTime(expiresAtMs) };
}
