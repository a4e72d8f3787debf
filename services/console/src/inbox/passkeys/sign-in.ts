import { PASSKEYS, passkeysAt, sha256, type Invitation } from '@countersign/core';
import { isSameSecret, parseInput, sendProblem } from '@countersign/http';
import { assertionSchema, isGenuine, optionsToSign, unauthenticated } from '@countersign/identity';
import { randomHex } from '@countersign/process';
import type { FastifyInstance, FastifyReply } from 'fastify';
import * as z from 'zod';
import type { ConsoleContext } from '../../context.ts';
import { markup, type Content } from '../markup.ts';
import { apiForm } from '../parts/forms.ts';
import { SIGN_IN_PATH } from '../paths.ts';
import { startSession } from '../sign-in/sessions.ts';
import { loadUsable, pageSchema } from './usable.ts';

const PASSKEY_PATH = `${SIGN_IN_PATH}/passkey`;
const CHALLENGE_LIFETIME_MS = 5 * 60_000;

const signInSchema = z.strictObject({ challenge: z.string().max(200), assertion: assertionSchema });

/** Any instance can tell that we made a challenge, and when it ends, so none is stored for a stranger who asks. */
const challengeOf = ({ names }: ConsoleContext, expiresAtMs: number, nonce: string) =>
  ['countersign-sign-in', expiresAtMs, nonce, names.id('sign-in challenge', expiresAtMs, nonce)].join(':');

function isCurrent(context: ConsoleContext, challenge: string): boolean {
  const [, expiry, nonce = ''] = challenge.split(':');
  const expiresAtMs = Number(expiry);
  return (
    Number.isSafeInteger(expiresAtMs) &&
    context.world.nowMs() < expiresAtMs &&
    isSameSecret(challenge, challengeOf(context, expiresAtMs, nonce))
  );
}

/** `challenge` can start only one session. */
export async function startPasskeySession(
  context: ConsoleContext,
  reply: FastifyReply,
  { name, passkeyId }: Invitation,
  challenge: string,
): Promise<FastifyReply> {
  const passkey = { passkeyId, challengeHash: sha256(challenge) };
  const started = await startSession(context, reply, { name, groups: [], linkHash: null, passkey });
  return started.ok ? reply.send({ name }) : sendProblem(reply, started.reason);
}

/** The sign-in page's button. It is left out until someone has a passkey. */
export async function passkeyButton({ reader }: ConsoleContext, next: string): Promise<Content> {
  // People must be able to sign in another way, and set a stop, whatever is wrong with the passkeys' record.
  const passkeys = await reader.load(PASSKEYS).catch(() => undefined);
  return (
    passkeys?.some(({ credential }) => credential !== undefined) &&
    apiForm(
      { id: 'passkey-sign-in', path: PASSKEY_PATH, then: next },
      markup`<button class="primary">Sign in with a passkey</button>`,
    )
  );
}

export function mountPasskeySignIn(app: FastifyInstance, context: ConsoleContext): void {
  const { world } = context;

  app.post(`${PASSKEY_PATH}/options`, async (request, reply) => {
    const { origin } = parseInput('body', pageSchema, request.body);
    const here = passkeysAt(origin, await loadUsable(context));
    if (!here.ok) return sendProblem(reply, here.reason);
    const challenge = challengeOf(context, world.nowMs() + CHALLENGE_LIFETIME_MS, randomHex(world));
    return { challenge, options: await optionsToSign(origin, challenge) };
  });

  app.post(PASSKEY_PATH, async (request, reply) => {
    const { challenge, assertion: signed } = parseInput('body', signInSchema, request.body);
    const { credentialId, ...assertion } = signed;
    if (!isCurrent(context, challenge))
      return sendProblem(reply, unauthenticated('Signing in took too long. Try again.'));
    const passkey = (await loadUsable(context)).find(({ credential }) => credential.id === credentialId);
    if (!passkey || !(await isGenuine({ passkey, challenge, assertion })))
      return sendProblem(
        reply,
        unauthenticated('This passkey does not work here. It may have been revoked.'),
      );
    return startPasskeySession(context, reply, passkey, challenge);
  });
}
