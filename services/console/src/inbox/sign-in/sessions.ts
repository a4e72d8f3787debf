import { maySignIn } from '@countersign/config';
import {
  fail,
  IntegrityError,
  isSessionHandedOut,
  noteFirstSignIn,
  ok,
  parseDurationMs,
  passOverDamage,
  SESSION_ID_PREFIX,
  sha256,
  SIGNED_IN_PEOPLE,
  signIn,
  signInStream,
  signOut,
  StoreUnavailableError,
} from '@countersign/core';
import type { Result, SignIn } from '@countersign/core';
import type { Gate } from '@countersign/http';
import { mintToken, TokenVerifier } from '@countersign/identity';
import { randomId } from '@countersign/process';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { cookieOf } from './cookies.ts';

const DEFAULT_SESSION = '8h';
/** Browsers drop a cookie of more than 4,096 bytes without a word. */
const MAX_TOKEN_LENGTH = 4000;

/** Who is signed in in this browser. The sign-in pages must open even when the log cannot say. */
export async function signedInName(
  context: ConsoleContext,
  gate: Gate,
  request: FastifyRequest,
): Promise<string | undefined> {
  try {
    const admitted = await gate.admit(cookieOf(context, 'session').read(request), 'staff', true);
    return admitted.ok ? admitted.value.principal.name : undefined;
  } catch (error) {
    if (error instanceof IntegrityError || error instanceof StoreUnavailableError) return undefined;
    throw error;
  }
}

/** Ends the session that this token stands for, even if its holder has no role now and might get one back. */
export async function endSession({ reader, journal, logId }: ConsoleContext, token: string): Promise<void> {
  const verified = await new TokenVerifier(reader.keyring).read(token);
  if (!verified) return;
  const { name, tokenIds } = verified.claims;
  const trust = await reader.trust();
  await journal.record(signInStream(logId, name), (signIns) =>
    isSessionHandedOut(verified, signIns, trust) ? signOut(signIns, tokenIds[0]) : [],
  );
}

/**
 * Records the sign-in, ends the one that this browser had, and sets the cookie. A session only says who someone is:
 * roles are read at each request.
 */
export async function startSession(
  context: ConsoleContext,
  reply: FastifyReply,
  person: Pick<SignIn, 'name' | 'groups' | 'linkHash' | 'passkey'>,
): Promise<Result<string>> {
  const { configuration, world, logId, journal } = context;
  const { document } = (await configuration.active()) ?? configuration.latest;
  const { name, groups, linkHash, passkey } = person;
  const sessionId = randomId(world, SESSION_ID_PREFIX);
  const lifetimeMs = parseDurationMs(document.sign_in?.session ?? DEFAULT_SESSION);
  const expiresAtMs = world.nowMs() + lifetimeMs;
  // Revoking the passkey then ends the session too.
  const tokenIds = passkey ? ([sessionId, passkey.passkeyId] as const) : ([sessionId] as const);
  const token = await mintToken(
    { kind: 'person', name, groups, tokenIds, expiresAtMs },
    await journal.signingKey(),
    logId,
  );
  if (token.length > MAX_TOKEN_LENGTH)
    return fail({
      code: 'forbidden',
      message: `More of the groups of ${name} have roles here than a sign-in can hold. An operator can give roles to fewer groups.`,
    });

  const data = {
    sessionId,
    name,
    groups,
    linkHash,
    tokenHash: sha256(token),
    expiresAtMs,
    ...(passkey && { passkey }),
  };
  const signedIn = await journal.change(signInStream(logId, name), (signIns) =>
    signIn(signIns, data, { nowMs: world.nowMs(), hasAccess: maySignIn(document, person) }),
  );
  if (!signedIn.ok) return signedIn;
  // Both come before the cookie, so that no session is in use unlisted, and none is dropped while it still works.
  // Damage holds back that stream's own work, and not this sign-in.
  await journal.record(SIGNED_IN_PEOPLE, (names) => noteFirstSignIn(names, name)).catch(passOverDamage);
  const cookie = cookieOf(context, 'session');
  const replaced = cookie.read(reply.request);
  if (replaced) await endSession(context, replaced).catch(passOverDamage);
  cookie.write(reply, token, lifetimeMs);
  cookieOf(context, 'next').clear(reply);
  return ok(sessionId);
}
