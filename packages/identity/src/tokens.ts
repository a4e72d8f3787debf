import { randomBytes } from 'node:crypto';
import { sha256, type SignedToken } from '@countersign/core';
import type { JsonObject, Keyring, SignerName, SigningKey, TargetScope } from '@countersign/core';
import { errors, jwtVerify, SignJWT } from 'jose';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';

const TOKEN_TYPE = 'countersign+jwt';
const CACHE_SIZE = 8 * 1024 * 1024;

/** What handoffs have taken from an agent's authority, and what trusted code has said about its task. */
export interface Narrowing {
  readonly actions?: readonly string[];
  readonly scope: TargetScope;
  readonly context: JsonObject;
  readonly onBehalfOf: string | null;
}

export type Claims = {
  readonly name: string;
  /** This token's id, then those that it was handed down from. Revoking any of them revokes it. */
  readonly tokenIds: readonly [string, ...string[]];
  readonly expiresAtMs: number | null;
} & (
  | { readonly kind: 'agent' }
  | { readonly kind: 'handoff'; readonly narrowing: Narrowing }
  | { readonly kind: 'person'; readonly groups: readonly string[] }
  | { readonly kind: 'requester'; readonly handoffId: string }
);

/** The proposer can hand an agent's authority down, but can never make an approver. */
const ISSUERS: Readonly<Record<Claims['kind'], readonly SignerName[]>> = {
  agent: ['admin'],
  person: ['admin', 'approval'],
  handoff: ['proposer'],
  requester: ['proposer'],
};

const identitySchema = z.object({
  kind: z.enum(['agent', 'person', 'handoff', 'requester']),
  name: z.string(),
  tokenIds: z.array(z.string()).min(1),
  expiresAtMs: z.number().nullable(),
  groups: z.array(z.string()).optional(),
});

interface VerifiedToken extends SignedToken {
  readonly claims: Claims;
}

/** The random `jti` is never recorded, so not even the key's holder can make the same token again from the log. */
export function mintToken(claims: Claims, key: SigningKey, logId: string): Promise<string> {
  return new SignJWT({ ...claims })
    .setProtectedHeader({ alg: 'EdDSA', typ: TOKEN_TYPE, kid: key.id })
    .setAudience(logId)
    .setJti(randomBytes(16).toString('base64url'))
    .sign(key.privateKey);
}

/**
 * Checks who signed a token, and caches the answer. Whether the log still honours the token can change, so the caller
 * checks that on each request.
 */
export class TokenVerifier {
  private readonly verified = new LRUCache<string, VerifiedToken>({
    maxSize: CACHE_SIZE,
    sizeCalculation: (_, token) => token.length,
  });

  constructor(private readonly keyring: Keyring) {}

  async read(token: string): Promise<VerifiedToken | undefined> {
    const verified = this.verified.get(token) ?? (await this.verify(token));
    if (verified) this.verified.set(token, verified);
    return verified;
  }

  private async verify(token: string): Promise<VerifiedToken | undefined> {
    const { logId, keys } = this.keyring;
    const keyFor = ({ kid = '' }: { kid?: string }) => {
      const trusted = keys.get(kid);
      if (!trusted) throw new errors.JWKSNoMatchingKey();
      return trusted.publicKey;
    };
    try {
      const options = { algorithms: ['EdDSA'], typ: TOKEN_TYPE, audience: logId };
      const { payload, protectedHeader } = await jwtVerify<Claims>(token, keyFor, options);
      const { kid: keyId = '' } = protectedHeader;
      const signer = keys.get(keyId)?.signer;
      // A thief with an old key can sign any shape.
      if (!signer || !identitySchema.safeParse(payload).success) return undefined;
      return ISSUERS[payload.kind].includes(signer)
        ? { claims: payload, keyId, hash: sha256(token) }
        : undefined;
    } catch (error) {
      if (error instanceof errors.JOSEError) return undefined;
      throw error;
    }
  }
}
