import { hashedId } from '../log/names.ts';
import { isSnapshotTaken, streamOf } from '../log/stream.ts';
import type { AnyStreamKind, Decision, SnapshotTaken, Stream, StreamKind } from '../log/stream.ts';
import { fail, ok } from '../result.ts';

/**
 * How many links, and how many sessions, are kept for each person. An older one is forgotten, and so stops working.
 */
const MAX_REMEMBERED_SIGN_INS = 200;
/** Roughly the bytes of one link or session in memory. */
const SIGN_IN_SIZE = 250;

export const SESSION_ID_PREFIX = 'session';

interface Link {
  /** The SHA-256 of the link's secret. */
  readonly linkHash: string;
  readonly expiresAtMs: number;
}

/** A session is recognised by its token's hash. For one of the first release, there are only its key and its groups. */
interface Session extends Pick<SignIn, 'sessionId' | 'tokenHash'> {
  /** The id of the signing key. */
  readonly issuedWith?: string;
  readonly groups?: readonly string[];
  readonly hasEnded: boolean;
}

export interface SignIns {
  readonly unusedLinks: readonly Link[];
  /**
   * Ended sessions are kept too, so that revoking the person also cancels the votes that they cast in those sessions.
   */
  readonly sessions: readonly Session[];
}

export interface SignIn {
  readonly sessionId: string;
  readonly name: string;
  readonly groups: readonly string[];
  /** Null when an identity provider vouched for them. */
  readonly linkHash: string | null;
  /** The SHA-256 of the session's token. The first release recorded none. */
  readonly tokenHash?: string;
}

export type SignInEvent =
  | { readonly type: 'SignInLinkIssued'; readonly data: Link & { readonly name: string } }
  | { readonly type: 'SignedIn'; readonly data: SignIn }
  | { readonly type: 'SignedOut'; readonly data: { readonly sessionId: string } }
  | { readonly type: 'SignInsRevoked'; readonly data: { readonly name: string } }
  | SnapshotTaken<SignIns>;

const withLatest = <Item>(items: readonly Item[], item: Item) =>
  [...items, item].slice(-MAX_REMEMBERED_SIGN_INS);

const KIND: StreamKind<SignIns, SignInEvent> = {
  name: 'sign-ins',
  signers: {
    SignInLinkIssued: ['admin'],
    SignedIn: ['approval'],
    SignedOut: ['approval'],
    SignInsRevoked: ['admin'],
    SnapshotTaken: ['approval', 'admin'],
  },
  initial: { unusedLinks: [], sessions: [] },
  snapshots: { isOne: isSnapshotTaken, take: (data) => ({ type: 'SnapshotTaken', data }) },
  sizeOf: ({ unusedLinks, sessions }) => (unusedLinks.length + sessions.length) * SIGN_IN_SIZE,
  evolve({ unusedLinks, sessions }, event) {
    switch (event.type) {
      case 'SignInLinkIssued':
        return { sessions, unusedLinks: withLatest(unusedLinks, event.data) };
      case 'SignedIn': {
        const { sessionId, groups, tokenHash } = event.data;
        const proof = tokenHash === undefined ? { groups, issuedWith: event.keyId } : { tokenHash };
        return {
          unusedLinks: unusedLinks.filter(({ linkHash }) => linkHash !== event.data.linkHash),
          sessions: withLatest(sessions, { sessionId, ...proof, hasEnded: false }),
        };
      }
      case 'SignedOut':
        return {
          unusedLinks,
          sessions: sessions.map((session) =>
            session.sessionId === event.data.sessionId ? { ...session, hasEnded: true } : session,
          ),
        };
      case 'SignInsRevoked':
        return { unusedLinks: [], sessions: sessions.map((session) => ({ ...session, hasEnded: true })) };
      case 'SnapshotTaken':
        return event.data;
    }
  },
};

export const SIGN_IN_KINDS: readonly AnyStreamKind[] = [KIND];

/**
 * One stream for each person. Signing out is recorded here and not as a revocation, so the person's votes still
 * count.
 */
export const signInStream = (logId: string, name: string): Stream<SignIns, SignInEvent> =>
  streamOf(KIND, hashedId(logId, 'sign-ins', name));

export const isSessionOpen = ({ sessions }: SignIns, id: string): boolean =>
  sessions.some(({ sessionId, hasEnded }) => sessionId === id && !hasEnded);

export function signIn({ unusedLinks }: SignIns, data: SignIn, nowMs: number): Decision<SignInEvent> {
  const isUsable = ({ linkHash, expiresAtMs }: Link) => linkHash === data.linkHash && nowMs < expiresAtMs;
  if (data.linkHash === null || unusedLinks.some(isUsable)) return ok([{ type: 'SignedIn', data }]);
  return fail({
    code: 'unauthenticated',
    message:
      'This link has been used, has expired or is incomplete. `countersign sign-in NAME` prints a new one.',
  });
}

export const signOut = (signIns: SignIns, sessionId: string): SignInEvent[] =>
  isSessionOpen(signIns, sessionId) ? [{ type: 'SignedOut', data: { sessionId } }] : [];
