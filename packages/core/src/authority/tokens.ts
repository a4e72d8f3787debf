import { Map as PersistentMap, Set as PersistentSet } from 'immutable';
import type { SignedEvent } from '../log/event.ts';
import { streamOf, type Stream, type StreamKind } from '../log/stream.ts';
import { isJsonArray, isJsonObject } from '../values/json.ts';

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
  /** That of the event which issued it. */
  readonly revision: number;
  /** The id of the signing key. */
  readonly issuedWith: string | undefined;
}

export interface Tokens {
  readonly issued: PersistentMap<string, ListedToken>;
  readonly revoked: PersistentSet<string>;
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
  initial: { issued: PersistentMap(), revoked: PersistentSet() },
  evolve(tokens, event) {
    switch (event.type) {
      case 'TokenIssued': {
        const { data, timeMs: issuedAtMs, revision, keyId: issuedWith } = event;
        const { tokenId, name, kind, expiresAtMs, tokenHash } = data;
        // A literal takes much less memory than a spread does, and every token is kept.
        const token = { tokenId, name, kind, expiresAtMs, tokenHash, issuedAtMs, revision, issuedWith };
        return { ...tokens, issued: tokens.issued.set(tokenId, token) };
      }
      case 'TokensRevoked':
        return { ...tokens, revoked: tokens.revoked.union(event.data.tokenIds) };
      case 'FirstReleaseBarred':
        return { ...tokens, barsFirstRelease: true };
    }
  },
};

/** Handoffs are not listed here. A handoff stops working when the token that it was handed down from does. */
export const TOKENS = streamOf(KIND);

/** For a command that adds a token, and so need not read the others. */
export const TOKENS_END: Stream<null, TokenEvent> = {
  name: TOKENS.name,
  variant: 'end',
  kind: {
    name: KIND.name,
    signers: KIND.signers,
    initial: null,
    lastEventSuffices: true,
    evolve: () => null,
  },
};

export const findIssued = ({ issued }: Tokens, tokenId: string): ListedToken | undefined =>
  issued.get(tokenId);

/** Oldest first. */
export const listIssued = ({ issued }: Tokens): ListedToken[] =>
  [...issued.values()].sort((left, right) => left.revision - right.revision);

/**
 * Whether this event shows that a session or a handoff exists: by its start, or by a proposal or a vote made with it. The
 * event need not be verified, since a forged one can only cause more to be revoked.
 */
export const showsCredential = ({ data }: Pick<SignedEvent, 'data'>, id: string): boolean =>
  data.sessionId === id ||
  data.handoffId === id ||
  (isJsonArray(data.tokenIds) && data.tokenIds.includes(id)) ||
  (isJsonObject(data.voter) && data.voter.tokenId === id);
