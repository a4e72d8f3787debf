import { lookUp, suggest, type Configuration } from '@countersign/config';
import { InputError, parseDurationMs, TOKENS, type TokenEvent } from '@countersign/core';
import { mintToken, randomId, REAL_WORLD, TokenVerifier } from '@countersign/runtime';
import type { Log } from './log.ts';

const isoOrNull = (timeMs: number | null) => (timeMs === null ? null : new Date(timeMs).toISOString());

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
  const { key, journal } = log.signer('admin');
  await journal.change(TOKENS, (): TokenEvent[] => [
    { type: 'TokenIssued', data: { tokenId, name, kind, expiresAtMs } },
  ]);
  const identity = kind === 'agent' ? ({ kind } as const) : ({ kind, groups: [] } as const);
  const token = await mintToken({ ...identity, name, tokenIds: [tokenId], expiresAtMs }, key, log.logId);
  return { id: tokenId, name, kind, expiresAt: isoOrNull(expiresAtMs), token };
}

export async function listTokens({ reader }: Log) {
  const { issued, revoked } = await reader.load(TOKENS);
  return issued.map(({ tokenId: id, name, kind, issuedAtMs, expiresAtMs }) => {
    const hasExpired = expiresAtMs !== null && expiresAtMs <= REAL_WORLD.nowMs();
    const state = revoked.has(id) ? 'revoked' : hasExpired ? 'expired' : 'active';
    return {
      id,
      name,
      kind,
      issuedAt: new Date(issuedAtMs).toISOString(),
      expiresAt: isoOrNull(expiresAtMs),
      state,
    };
  });
}

/** Takes a token itself, its id, or a name. Returns the ids that are now revoked. */
export async function revokeTokens(log: Log, what: string): Promise<string[]> {
  const claims = await new TokenVerifier(log.reader.keyring).claimsOf(what);
  const { issued } = await log.reader.load(TOKENS);
  const listed = issued
    .filter(({ tokenId, name }) => tokenId === what || name === what)
    .map(({ tokenId }) => tokenId);
  // Handoffs and sign-ins are not listed, so their ids are taken on trust.
  const unlisted = claims?.tokenIds[0] ?? /^(handoff|session)_[0-9a-f]{12}$/.exec(what)?.[0];
  const tokenIds = unlisted === undefined ? listed : [unlisted];
  if (tokenIds.length === 0)
    throw new InputError('That is no token, id or name here. See `countersign token list`.');
  await log
    .signer('admin')
    .journal.change(TOKENS, ({ revoked }): TokenEvent[] =>
      tokenIds.every((id) => revoked.has(id)) ? [] : [{ type: 'TokensRevoked', data: { tokenIds } }],
    );
  return tokenIds;
}
