// What the `token` commands need to know about the inbox's sessions, which are not in the stream `tokens`.
import { passOverDamage, SIGNED_IN_PEOPLE, signInStream, type SignInEvent } from '@countersign/core';
import type { Log } from './log.ts';

/** The sessions whose time has not run out, oldest first. */
export async function unexpiredSessions({ reader, logId }: Log, nowMs: number) {
  const found = [];
  for (const name of await reader.load(SIGNED_IN_PEOPLE)) {
    // No session counts while its stream is damaged.
    const signIns = await reader.load(signInStream(logId, name)).catch(passOverDamage);
    for (const { sessionId, startedAtMs = 0, expiresAtMs = 0, hasEnded, passkey } of signIns?.sessions ?? [])
      if (nowMs < expiresAtMs) found.push({ sessionId, name, startedAtMs, expiresAtMs, hasEnded, passkey });
  }
  return found.sort((left, right) => left.startedAtMs - right.startedAtMs);
}

/** Ends a person's sessions and unused links. Returns the sessions' ids, or nothing if they have neither. */
export async function endSignIns(log: Log, name: string): Promise<string[] | undefined> {
  const stream = signInStream(log.logId, name);
  const { unusedLinks, sessions } = await log.reader.load(stream);
  if (unusedLinks.length + sessions.length === 0) return undefined;
  const state = await log
    .signer('admin')
    .journal.record(stream, (): SignInEvent[] => [{ type: 'SignInsRevoked', data: { name } }]);
  return state.sessions.map(({ sessionId }) => sessionId);
}
