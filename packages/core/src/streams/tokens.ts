import { streamOf, type StreamKind } from '../stream.ts';

export interface IssuedToken {
  readonly tokenId: string;
  readonly name: string;
  readonly kind: 'agent' | 'person';
  readonly expiresAtMs: number | null;
}

export interface Tokens {
  readonly issued: readonly (IssuedToken & { readonly issuedAtMs: number })[];
  readonly revoked: ReadonlySet<string>;
}

export type TokenEvent =
  | { readonly type: 'TokenIssued'; readonly data: IssuedToken }
  | { readonly type: 'TokensRevoked'; readonly data: { readonly tokenIds: readonly string[] } };

const KIND: StreamKind<Tokens, TokenEvent> = {
  name: 'tokens',
  signers: { TokenIssued: ['admin'], TokensRevoked: ['admin'] },
  initial: { issued: [], revoked: new Set() },
  evolve: (tokens, event) =>
    event.type === 'TokenIssued'
      ? { ...tokens, issued: [...tokens.issued, { ...event.data, issuedAtMs: event.timeMs }] }
      : { ...tokens, revoked: new Set([...tokens.revoked, ...event.data.tokenIds]) },
};

/** Handoffs are not listed here: they fall with the token that they were handed down from. */
export const TOKENS = streamOf(KIND);
