import { streamOf, type StreamKind } from '../log/stream.ts';

/** An agent's Kafka key is listed among the tokens, but no token can have its id. */
export const AGENT_KEY_ID_PREFIX = 'key';

export const isAgentKeyId = (tokenId: string): boolean => tokenId.startsWith(`${AGENT_KEY_ID_PREFIX}_`);

interface IssuedToken {
  readonly tokenId: string;
  readonly name: string;
  readonly kind: 'agent' | 'person';
  readonly expiresAtMs: number | null;
  /** The SHA-256 of the token. A Kafka key has none, and nor has a token of the first release. */
  readonly tokenHash?: string;
}

interface ListedToken extends IssuedToken {
  readonly issuedAtMs: number;
  /** The id of the signing key. */
  readonly issuedWith: string | undefined;
}

export interface Tokens {
  readonly issued: readonly ListedToken[];
  readonly revoked: ReadonlySet<string>;
  readonly barsFirstRelease?: true;
}

export type TokenEvent =
  | { readonly type: 'TokenIssued'; readonly data: IssuedToken }
  | { readonly type: 'TokensRevoked'; readonly data: { readonly tokenIds: readonly string[] } }
  /**
   * Locks out processes of the first release, which would not recognise keyed names and would take every repeat for
   * new. They read this stream for each request, and fail on this event.
   */
  | { readonly type: 'FirstReleaseBarred'; readonly data: Record<string, never> };

const KIND: StreamKind<Tokens, TokenEvent> = {
  name: 'tokens',
  signers: { TokenIssued: ['admin'], TokensRevoked: ['admin'], FirstReleaseBarred: ['admin'] },
  initial: { issued: [], revoked: new Set() },
  evolve(tokens, event) {
    switch (event.type) {
      case 'TokenIssued':
        return {
          ...tokens,
          issued: [...tokens.issued, { ...event.data, issuedAtMs: event.timeMs, issuedWith: event.keyId }],
        };
      case 'TokensRevoked':
        return { ...tokens, revoked: new Set([...tokens.revoked, ...event.data.tokenIds]) };
      case 'FirstReleaseBarred':
        return { ...tokens, barsFirstRelease: true };
    }
  },
};

/** Handoffs are not listed here. A handoff stops working when the token that it was handed down from does. */
export const TOKENS = streamOf(KIND);

const indexes = new WeakMap<Tokens['issued'], ReadonlyMap<string, ListedToken>>();

/** Every request asks this, so each list of tokens is indexed once. */
export function findIssued({ issued }: Tokens, tokenId: string): ListedToken | undefined {
  const index = indexes.get(issued) ?? new Map(issued.map((token) => [token.tokenId, token]));
  indexes.set(issued, index);
  return index.get(tokenId);
}
