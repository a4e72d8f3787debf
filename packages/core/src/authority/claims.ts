import { sameJson } from '../values/json.ts';
import type { Trust } from '../log/trust.ts';
import { SESSION_ID_PREFIX, type SignIns } from './sign-ins.ts';
import { findIssued, isAgentKeyId, type Tokens } from './tokens.ts';

/** What a token, or a Kafka key, says of its holder. */
export interface Identity {
  readonly kind: 'agent' | 'person' | 'handoff' | 'requester';
  readonly name: string;
  /** The token's own id, followed by the ids of the tokens that it was handed down from. */
  readonly tokenIds: readonly [string, ...string[]];
  readonly expiresAtMs: number | null;
  readonly groups?: readonly string[];
  readonly handoffId?: string;
}

/** A token whose signature has been checked. */
export interface SignedToken {
  readonly claims: Identity;
  readonly keyId: string;
  /** The SHA-256 of the token's text. The text holds a random number that is not in the log. */
  readonly hash: string;
}

export const isSession = ({ kind, tokenIds }: Identity): boolean =>
  kind === 'person' && tokenIds[0].startsWith(SESSION_ID_PREFIX);

/** The id of the handoff that this token was minted for. Undefined for an agent's or a person's own token. */
export const handoffIdOf = ({ kind, tokenIds }: Identity): string | undefined =>
  kind === 'handoff' ? tokenIds[0] : kind === 'requester' ? tokenIds[1] : undefined;

function matchesParent(claims: Identity, tokens: Tokens): boolean {
  const { kind, name, tokenIds, expiresAtMs } = claims;
  const handoffId = handoffIdOf(claims);
  const root = findIssued(tokens, tokenIds.at(-1) ?? '');
  if (root?.kind !== 'agent' || isAgentKeyId(root.tokenId) || root.tokenId === handoffId) return false;
  if (expiresAtMs === null || expiresAtMs > (root.expiresAtMs ?? Infinity)) return false;
  return kind === 'handoff' ? name === root.name : handoffId !== undefined && claims.handoffId === handoffId;
}

/**
 * Whether the log records a token with exactly these claims. For a handoff's or a requester's token, the log must
 * record the agent's token that it was handed down from. Sessions are checked elsewhere.
 */
export function matchesIssued(claims: Identity, tokens: Tokens): boolean {
  const { kind, name, tokenIds, expiresAtMs, groups = [] } = claims;
  if (kind === 'handoff' || kind === 'requester') return matchesParent(claims, tokens);
  const issued = findIssued(tokens, tokenIds[0]);
  return (
    issued?.kind === kind &&
    issued.name === name &&
    issued.expiresAtMs === expiresAtMs &&
    tokenIds.length === 1 &&
    groups.length === 0
  );
}

/**
 * Whether an agent's or a person's token is the very one that was handed out. Its claims are public, so whoever holds
 * an old signing key could sign them again. The first release recorded no hash of a token, so for its tokens we can
 * only compare the signing key.
 */
export function isTokenHandedOut({ claims, keyId, hash }: SignedToken, tokens: Tokens): boolean {
  const issued = findIssued(tokens, claims.tokenIds[0]);
  if (!issued || isAgentKeyId(issued.tokenId)) return false;
  return issued.tokenHash === undefined ? issued.issuedWith === keyId : issued.tokenHash === hash;
}

/**
 * Whether a session's token is the very one that was handed out. The first release logged neither a session's hash
 * nor its expiry, so such a session stops working when its signing key is withdrawn.
 */
export function isSessionHandedOut(
  { claims, keyId, hash }: SignedToken,
  signIns: SignIns,
  trust: Trust,
): boolean {
  const session = signIns.sessions.find(({ sessionId }) => sessionId === claims.tokenIds[0]);
  if (!session) return false;
  if (session.tokenHash !== undefined) return session.tokenHash === hash;
  return (
    session.issuedWith === keyId &&
    !trust.withdrawnKeyIds.has(keyId) &&
    sameJson(claims.groups, session.groups)
  );
}

/**
 * Whether a handoff must be looked up in the log because its signature is not proof enough. A withdrawn key may have
 * been stolen, and a restored log may be older than the handoff.
 */
export const needsHandoffRecord = ({ keyId }: SignedToken, trust: Trust): boolean =>
  trust.withdrawnKeyIds.has(keyId) || trust.restoreIds.length > 0;
