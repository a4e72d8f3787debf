import type { JsonObject, Keyring, SignerName, SigningKey, TargetScope } from '@countersign/core';
import { errors, jwtVerify, SignJWT } from 'jose';
import { LRUCache } from 'lru-cache';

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

export function mintToken(claims: Claims, key: SigningKey, logId: string): Promise<string> {
  return new SignJWT({ ...claims })
    .setProtectedHeader({ alg: 'EdDSA', typ: TOKEN_TYPE, kid: key.id })
    .setAudience(logId)
    .sign(key.privateKey);
}

/** Checks who signed a token. Expiry and revocation can change, so its user checks those each time. */
export class TokenVerifier {
  private readonly verified = new LRUCache<string, Claims>({
    maxSize: CACHE_SIZE,
    sizeCalculation: (_, token) => token.length,
  });

  constructor(private readonly keyring: Keyring) {}

  async claimsOf(token: string): Promise<Claims | undefined> {
    const claims = this.verified.get(token) ?? (await this.verify(token));
    if (claims) this.verified.set(token, claims);
    return claims;
  }

  private async verify(token: string): Promise<Claims | undefined> {
    const { logId, keys } = this.keyring;
    const keyFor = ({ kid = '' }: { kid?: string }) => {
      const trusted = keys.get(kid);
      if (!trusted) throw new errors.JWKSNoMatchingKey();
      return trusted.publicKey;
    };
    try {
      const options = { algorithms: ['EdDSA'], typ: TOKEN_TYPE, audience: logId };
      const { payload, protectedHeader } = await jwtVerify<Claims>(token, keyFor, options);
      const signer = keys.get(protectedHeader.kid ?? '')?.signer;
      return signer && ISSUERS[payload.kind].includes(signer) ? payload : undefined;
    } catch (error) {
      if (error instanceof errors.JOSEError) return undefined;
      throw error;
    }
  }
}
