import type { Configuration } from '@countersign/config';
import {
  fail,
  handoffIdOf,
  handoffStream,
  IntegrityError,
  isSession,
  isSessionHandedOut,
  isSessionOpen,
  isTokenHandedOut,
  needsHandoffRecord,
  ok,
  sha256,
  signInStream,
  TOKENS,
} from '@countersign/core';
import type { Refusal, Result, SignedToken, Tokens } from '@countersign/core';
import { NOT_ISSUED, principalOf, TokenVerifier, unauthenticated } from '@countersign/identity';
import type { Principal } from '@countersign/identity';
import { NOT_ACTIVE, type ServiceContext } from '@countersign/service';
import { fastifyCookie } from '@fastify/cookie';
import type { FastifyRequest } from 'fastify';
import type { Access } from './route.ts';

export interface Admitted {
  readonly principal: Principal;
  readonly configuration: Configuration;
}

export const bearerTokenIn = (authorization: string | undefined): string | undefined =>
  /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];

/** Compares hashes, so that the time taken does not reveal how much of a guess was right. */
export const isSameSecret = (guess: string, secret: string): boolean => sha256(guess) === sha256(secret);

/** Browsers share cookies between ports, so the name keeps two Countersigns on one host apart. */
export const cookieName = (logId: string, purpose: string, isSecure: boolean): string =>
  `${isSecure ? '__Host-' : ''}countersign-${purpose}-${logId.slice(0, 8)}`;

/** Only our own pages are given this token, and the session's token cannot be worked out from it. */
export const csrfTokenOf = (sessionToken: string): string => sha256(`csrf:${sessionToken}`);

export const CONFIGURATION_INACTIVE: Refusal = { code: 'configuration_inactive', message: NOT_ACTIVE };

const CROSS_SITE: Refusal = {
  code: 'forbidden',
  message: 'This request did not come from a page of your current session. Reload the page.',
};

export function refuseAccess(access: Access, principal: Principal): Refusal | undefined {
  const forbidden = (message: string) => ({ code: 'forbidden', message });
  if (access === 'customer') {
    const isCustomer = principal.kind === 'person' && principal.voter.handoffId !== null;
    return isCustomer ? undefined : forbidden('This needs the `requesterToken` that came with the handoff.');
  }
  if (principal.kind === 'agent') {
    if (access === 'starter') return undefined;
    if (access !== 'agent' && access !== 'anyone')
      return forbidden("This needs a person's token. Agents only propose.");
    const message =
      'This agent acts only under a handoff. Call POST /v1/handoffs with its own token, and use the token that it returns.';
    return principal.isTaskStarter ? { code: 'handoff_required', message } : undefined;
  }
  if (access === 'agent' || access === 'starter') return forbidden("This needs an agent's token.");
  if (access === 'person' || access === 'anyone') return undefined;
  if (principal.voter.handoffId !== null)
    return forbidden("A requester's token reaches only that task's proposals.");
  if (access === 'staff' || principal.voter.roles.includes(access)) return undefined;
  return { code: 'role_required', message: `This needs the role ${access}.` };
}

/** Decides who is calling and whether they may go on, before a byte of their body is read. */
export class Gate {
  private readonly verifier: TokenVerifier;
  private readonly countsThisSecond = new Map<string, number>();
  private second = 0;

  constructor(
    private readonly context: Pick<ServiceContext, 'reader' | 'watcher' | 'configuration' | 'world'>,
  ) {
    this.verifier = new TokenVerifier(context.reader.keyring);
  }

  /** Takes a bearer token, or else the inbox's session cookie with proof that one of our pages sent it. */
  async admitRequest(
    { method, headers }: Pick<FastifyRequest, 'method' | 'headers'>,
    access: Access,
    worksWhileInactive = false,
  ): Promise<Result<Admitted>> {
    const session = headers.authorization === undefined ? this.sessionIn(headers.cookie) : undefined;
    if (session !== undefined && method !== 'GET') {
      const isSameOrigin = (headers['sec-fetch-site'] ?? 'same-origin') === 'same-origin';
      const hasProof = isSameSecret(String(headers['x-csrf-token']), csrfTokenOf(session));
      if (!isSameOrigin || !hasProof) return fail(CROSS_SITE);
    }
    return this.admit(session ?? bearerTokenIn(headers.authorization), access, worksWhileInactive);
  }

  private sessionIn(header = ''): string | undefined {
    const cookies = fastifyCookie.parse(header);
    const { logId } = this.context.reader.keyring;
    return cookies[cookieName(logId, 'session', true)] ?? cookies[cookieName(logId, 'session', false)];
  }

  async admit(
    token: string | undefined,
    access: Access,
    worksWhileInactive = false,
  ): Promise<Result<Admitted>> {
    const { reader, watcher, configuration: held, world } = this.context;
    if (!token) return fail(unauthenticated('Send a token: `authorization: Bearer TOKEN`.'));
    const verified = await this.verifier.read(token);
    if (!verified) return fail(unauthenticated('This token was not issued for this Countersign.'));

    // The request's one read of the store. Its route can then load from the watcher.
    await watcher?.catchUp();
    const source = watcher ?? reader;
    const loadingActive = held.active(source).catch((error: unknown) => {
      // Damage to the record of the active configuration must not keep an operator from setting a stop.
      if (worksWhileInactive && error instanceof IntegrityError) return undefined;
      throw error;
    });
    const [active, tokens] = await Promise.all([loadingActive, source.load(TOKENS)]);
    const configuration = active ?? (worksWhileInactive ? held.latest : undefined);
    if (!configuration) return fail(CONFIGURATION_INACTIVE);
    const unrecorded = await this.refuseUnrecorded(verified, tokens);
    if (unrecorded) return fail(unrecorded);
    const identified = principalOf(verified.claims, { configuration, tokens, nowMs: world.nowMs() });
    if (!identified.ok) return identified;
    const principal = identified.value;
    // An operator must be able to set a stop however many requests they have sent.
    const isUrgent = worksWhileInactive && access === 'operator';
    const refusal =
      refuseAccess(access, principal) ?? (isUrgent ? undefined : this.countRequest(principal, configuration));
    return refusal ? fail(refusal) : ok({ principal, configuration });
  }

  /** A signature is not enough: its key may have been stolen and rotated since. */
  private async refuseUnrecorded(token: SignedToken, tokens: Tokens): Promise<Refusal | undefined> {
    const { reader, watcher } = this.context;
    const source = watcher ?? reader;
    const { logId } = reader.keyring;
    const { claims } = token;
    if (isSession(claims)) {
      const [signIns, trust] = await Promise.all([
        source.load(signInStream(logId, claims.name)),
        reader.trust(),
      ]);
      const isOpen = isSessionHandedOut(token, signIns, trust) && isSessionOpen(signIns, claims.tokenIds[0]);
      return isOpen ? undefined : unauthenticated('This session has ended. Sign in again.');
    }
    const handoffId = handoffIdOf(claims);
    if (handoffId === undefined) return isTokenHandedOut(token, tokens) ? undefined : NOT_ISSUED;
    if (!needsHandoffRecord(token, await reader.trust())) return undefined;
    return (await source.load(handoffStream(logId, handoffId))).includes(token.hash) ? undefined : NOT_ISSUED;
  }

  /** Counted by name, since an agent can mint as many tokens as it likes. */
  countRequest({ kind, name }: Principal, { document }: Configuration): Refusal | undefined {
    const second = Math.floor(this.context.world.nowMs() / 1000);
    if (second !== this.second) this.countsThisSecond.clear();
    this.second = second;
    const count = (this.countsThisSecond.get(`${kind} ${name}`) ?? 0) + 1;
    this.countsThisSecond.set(`${kind} ${name}`, count);
    const message = `You may send at most ${document.requests_per_second} requests a second.`;
    return count > document.requests_per_second ? { code: 'rate_limited', message } : undefined;
  }
}
