import { lookUp, rolesOf } from '@countersign/config';
import {
  fail,
  ok,
  parseDurationMs,
  SESSION_ID_PREFIX,
  sha256,
  signIn,
  signInStream,
} from '@countersign/core';
import type { Result, SignIn } from '@countersign/core';
import { mintToken } from '@countersign/identity';
import { randomId } from '@countersign/process';
import type { FastifyReply } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { cookieOf } from './cookies.ts';

const DEFAULT_SESSION = '8h';
/** Browsers drop a cookie of more than 4,096 bytes without a word. */
const MAX_TOKEN_LENGTH = 4000;

/** Records the sign-in and sets its cookie. A session only says who someone is: roles are read at each request. */
export async function startSession(
  context: ConsoleContext,
  reply: FastifyReply,
  person: Omit<SignIn, 'sessionId'>,
): Promise<Result<string>> {
  const { configuration, world, logId, journal } = context;
  const { document } = (await configuration.active()) ?? configuration.latest;
  const { name, groups, linkHash } = person;
  // A link's name was checked when the link was made. Checking it here would let someone who guesses links learn who
  // is in the configuration.
  if (linkHash === null && (!rolesOf(document, person) || lookUp(document.agents, name))) {
    const message = `${name} is not listed under people, and is in no group that has a role here. Ask an operator.`;
    return fail({ code: 'forbidden', message });
  }
  const sessionId = randomId(world, SESSION_ID_PREFIX);
  const lifetimeMs = parseDurationMs(document.sign_in?.session ?? DEFAULT_SESSION);
  const expiresAtMs = world.nowMs() + lifetimeMs;
  const token = await mintToken(
    { kind: 'person', name, groups, tokenIds: [sessionId], expiresAtMs },
    await journal.signingKey(),
    logId,
  );
  if (token.length > MAX_TOKEN_LENGTH)
    return fail({
      code: 'forbidden',
      message: 'You are in more groups with roles than fit in a session. Ask an operator.',
    });

  const signedIn = await journal.change(signInStream(logId, name), (signIns) =>
    signIn(signIns, { ...person, sessionId, tokenHash: sha256(token) }, world.nowMs()),
  );
  if (!signedIn.ok) return signedIn;
  cookieOf(context, 'session').write(reply, token, lifetimeMs);
  return ok(sessionId);
}
