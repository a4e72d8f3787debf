import { Set as PersistentSet } from 'immutable';
import { hashedId } from '../log/names.ts';
import { isSnapshotTaken, streamOf } from '../log/stream.ts';
import type { AnyStreamKind, Decision, SnapshotTaken, Stream, StreamKind } from '../log/stream.ts';
import { fail, ok, type Refusal } from '../result.ts';

/**
 * How many links, and how many sessions, are kept for each person. An older one is forgotten, and so stops working.
 */
const MAX_REMEMBERED_SIGN_INS = 200;
/** Roughly the bytes of one link or session in memory. */
const SIGN_IN_SIZE = 280;

export const SESSION_ID_PREFIX = 'session';

interface Link {
  /** The SHA-256 of the link's secret. */
  readonly linkHash: string;
  readonly expiresAtMs: number;
}

/** A session is recognised by its token's hash. For one of the first release, there are only its key and its groups. */
interface Session extends Pick<SignIn, 'sessionId' | 'tokenHash' | 'expiresAtMs' | 'passkey'> {
  /** Known whenever `expiresAtMs` is. */
  readonly startedAtMs?: number;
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
  /** Null when they came in some other way than by a link. */
  readonly linkHash: string | null;
  /** The SHA-256 of the session's token. The first release recorded none. */
  readonly tokenHash?: string;
  /** As the token says. The first release recorded none. */
  readonly expiresAtMs?: number;
  /** Present if they signed in with one. The hash is that of what it signed, which starts only one session. */
  readonly passkey?: { readonly passkeyId: string; readonly challengeHash: string };
}

export type SignInEvent =
  | { readonly type: 'SignInLinkIssued'; readonly data: Link & { readonly name: string } }
  | { readonly type: 'SignedIn'; readonly data: SignIn }
  | { readonly type: 'SignedOut'; readonly data: { readonly sessionId: string } }
  | { readonly type: 'SignInsRevoked'; readonly data: { readonly name: string } }
  | SnapshotTaken<SignIns>;

const withLatest = <Item>(items: readonly Item[], item: Item) =>
  [...items, item].slice(-MAX_REMEMBERED_SIGN_INS);

export const SIGN_INS: StreamKind<SignIns, SignInEvent> = {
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
        const { sessionId, groups, tokenHash, expiresAtMs, passkey } = event.data;
        const proof = tokenHash === undefined ? { groups, issuedWith: event.keyId } : { tokenHash };
        const period = expiresAtMs === undefined ? {} : { startedAtMs: event.timeMs, expiresAtMs };
        return {
          unusedLinks: unusedLinks.filter(({ linkHash }) => linkHash !== event.data.linkHash),
          sessions: withLatest(sessions, {
            sessionId,
            ...proof,
            ...period,
            ...(passkey && { passkey }),
            hasEnded: false,
          }),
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

export interface FirstSignIn {
  readonly type: 'FirstSignInNoted';
  readonly data: { readonly name: string };
}

/**
 * Everyone who has signed in. People who come through a provider's group are named nowhere else, so without this only a
 * read of the whole log could list their sessions. It grants nothing.
 */
export const SIGNED_IN_PEOPLE = streamOf<PersistentSet<string>, FirstSignIn>({
  name: 'signed-in-people',
  signers: { FirstSignInNoted: ['approval'] },
  initial: PersistentSet(),
  evolve: (names, event) => names.add(event.data.name),
});

export const noteFirstSignIn = (names: PersistentSet<string>, name: string): FirstSignIn[] =>
  names.has(name) ? [] : [{ type: 'FirstSignInNoted', data: { name } }];

export const SIGN_IN_KINDS: readonly AnyStreamKind[] = [SIGN_INS, SIGNED_IN_PEOPLE.kind];

/**
 * One stream for each person. Signing out is recorded here and not as a revocation, so the person's votes still
 * count.
 */
export const signInStream = (logId: string, name: string): Stream<SignIns, SignInEvent> =>
  streamOf(SIGN_INS, hashedId(logId, 'sign-ins', name));

export const isSessionOpen = ({ sessions }: SignIns, id: string): boolean =>
  sessions.some(({ sessionId, hasEnded }) => sessionId === id && !hasEnded);

const UNUSABLE_LINK: Refusal = {
  code: 'unauthenticated',
  message: 'This link has been used, was withdrawn or is incomplete. Ask an operator for a new one.',
};

const EXPIRED_LINK: Refusal = {
  code: 'unauthenticated',
  message: 'This link has expired. Ask an operator for a new one.',
};

/** The link is judged before `hasAccess`, so that someone who guesses links cannot learn who is in the configuration. */
const REPLAYED: Refusal = { code: 'unauthenticated', message: 'This sign-in has been used. Try again.' };

export function signIn(
  { unusedLinks, sessions }: SignIns,
  data: SignIn,
  { nowMs, hasAccess }: { readonly nowMs: number; readonly hasAccess: boolean },
): Decision<SignInEvent> {
  if (data.linkHash !== null) {
    const link = unusedLinks.find(({ linkHash }) => linkHash === data.linkHash);
    if (!link) return fail(UNUSABLE_LINK);
    if (nowMs >= link.expiresAtMs) return fail(EXPIRED_LINK);
  }
  const { challengeHash } = data.passkey ?? {};
  if (challengeHash && sessions.some(({ passkey }) => passkey?.challengeHash === challengeHash))
    return fail(REPLAYED);
  if (hasAccess) return ok([{ type: 'SignedIn', data }]);
  const message = `${data.name} no longer has access to Countersign. Ask an operator to restore it.`;
  return fail({ code: 'forbidden', message });
}

export const signOut = (signIns: SignIns, sessionId: string): SignInEvent[] =>
  isSessionOpen(signIns, sessionId) ? [{ type: 'SignedOut', data: { sessionId } }] : [];
