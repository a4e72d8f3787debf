import { randomBytes } from 'node:crypto';
import { lookUp, suggest, type Configuration } from '@countersign/config';
import {
  InputError,
  IntegrityError,
  isoTime,
  listIssued,
  parseDurationMs,
  sha256,
  signInStream,
  TOKENS,
  TOKENS_END,
} from '@countersign/core';
import type { SignInEvent, TokenEvent } from '@countersign/core';
import { mintToken, TokenVerifier } from '@countersign/identity';
import { randomId, REAL_WORLD } from '@countersign/process';
import type { Log } from './log.ts';

const isoOrNull = (timeMs: number | null) => (timeMs === null ? null : isoTime(timeMs));

export async function createToken(log: Log, { document }: Configuration, name: string, ttl?: string) {
  const kind = lookUp(document.agents, name) ? 'agent' : lookUp(document.people, name) && 'person';
  if (!kind) {
    const known = Object.keys({ ...document.agents, ...document.people });
    throw new InputError(
      `The configuration has no agent or person ${JSON.stringify(name)}. ${suggest(name, known)}`,
    );
  }
  const tokenId = randomId(REAL_WORLD, 'token');
  const expiresAtMs = ttl === undefined ? null : REAL_WORLD.nowMs() + parseDurationMs(ttl);
  const { journal } = log.signer('admin');
  const identity = kind === 'agent' ? ({ kind } as const) : ({ kind, groups: [] } as const);
  const claims = { ...identity, name, tokenIds: [tokenId], expiresAtMs } as const;
  const token = await mintToken(claims, await journal.signingKey(), log.logId);
  await journal.record(TOKENS_END, (): TokenEvent[] => [
    { type: 'TokenIssued', data: { tokenId, name, kind, expiresAtMs, tokenHash: sha256(token) } },
  ]);
  return { id: tokenId, name, kind, expiresAt: isoOrNull(expiresAtMs), token };
}

/**
 * Makes a one-time sign-in link. Its secret is in the URL's fragment, which reaches no proxy's log and no link
 * preview.
 */
export async function createSignInLink(
  log: Log,
  { document }: Configuration,
  { name, origin, ttl }: { readonly name: string; readonly origin: string; readonly ttl: string },
) {
  if (!lookUp(document.people, name)) {
    const advice = suggest(name, Object.keys(document.people));
    throw new InputError(`The configuration has no person ${JSON.stringify(name)}. ${advice}`);
  }
  const secret = randomBytes(24).toString('base64url');
  const expiresAtMs = REAL_WORLD.nowMs() + parseDurationMs(ttl);
  const url = new URL(`/inbox/sign-in/link?as=${encodeURIComponent(name)}#${secret}`, origin).href;
  await log
    .signer('admin')
    .journal.record(signInStream(log.logId, name), (): SignInEvent[] => [
      { type: 'SignInLinkIssued', data: { name, linkHash: sha256(secret), expiresAtMs } },
    ]);
  return { name, url, expiresAt: isoOrNull(expiresAtMs) };
}

/** Ends a person's sessions and unused links. Returns the sessions' ids, or nothing if they have neither. */
async function endSignIns(log: Log, name: string): Promise<string[] | undefined> {
  const stream = signInStream(log.logId, name);
  const { unusedLinks, sessions } = await log.reader.load(stream);
  if (unusedLinks.length + sessions.length === 0) return undefined;
  const state = await log
    .signer('admin')
    .journal.record(stream, (): SignInEvent[] => [{ type: 'SignInsRevoked', data: { name } }]);
  return state.sessions.map(({ sessionId }) => sessionId);
}

export async function listTokens({ reader }: Log) {
  const tokens = await reader.load(TOKENS);
  return listIssued(tokens).map(({ tokenId: id, name, kind, issuedAtMs, expiresAtMs }) => {
    const hasExpired = expiresAtMs !== null && expiresAtMs <= REAL_WORLD.nowMs();
    const state = tokens.revoked.has(id) ? 'revoked' : hasExpired ? 'expired' : 'active';
    return {
      id,
      name,
      kind,
      issuedAt: isoTime(issuedAtMs),
      expiresAt: isoOrNull(expiresAtMs),
      state,
    };
  });
}

/** Takes a token itself, its id, or a name, which also covers that person's sign-ins. Returns what is now revoked. */
export async function revokeTokens(log: Log, what: string): Promise<string[]> {
  const verified = await new TokenVerifier(log.reader.keyring).read(what);
  const listed = listIssued(await log.reader.load(TOKENS))
    .filter(({ tokenId, name }) => tokenId === what || name === what)
    .map(({ tokenId }) => tokenId);
  // Handoffs and sessions are not listed, so their ids are taken on trust.
  const unlisted = verified?.claims.tokenIds[0] ?? /^(?:handoff|session)_[0-9a-f]{12}$/.exec(what)?.[0];
  // No session counts while its stream is damaged, and that must not keep the person's tokens from being revoked.
  const sessionIds = await endSignIns(log, what).catch((error: unknown) => {
    if (error instanceof IntegrityError && listed.length > 0) return undefined;
    throw error;
  });
  const tokenIds = unlisted === undefined ? [...listed, ...(sessionIds ?? [])] : [unlisted];
  if (tokenIds.length === 0 && !sessionIds)
    throw new InputError('That is no token, id or name here. See `countersign token list`.');
  await log
    .signer('admin')
    .journal.record(TOKENS, ({ revoked }): TokenEvent[] =>
      tokenIds.every((id) => revoked.has(id)) ? [] : [{ type: 'TokensRevoked', data: { tokenIds } }],
    );
  return tokenIds.length > 0 ? tokenIds : ['unused sign-in links'];
}
