import { lookUp, rolesOf, type Configuration } from '@countersign/config';
import {
  admittedBy,
  fail,
  isSession,
  matchesIssued,
  ok,
  presentAuthority,
  stillValid,
} from '@countersign/core';
import type { Caller, Proposal, Refusal, Result, Tokens, Voter } from '@countersign/core';
import type { Claims, Narrowing } from './tokens.ts';

export interface AgentPrincipal {
  readonly kind: 'agent';
  readonly name: string;
  readonly caller: Caller;
  readonly tokenIds: readonly string[];
  readonly expiresAtMs: number | null;
  /** Missing for the agent's own token. */
  readonly narrowing: Narrowing | undefined;
  /** The own token of an agent with `handoff: required`. It mints handoffs and does nothing else. */
  readonly isTaskStarter: boolean;
}

export interface PersonPrincipal {
  readonly kind: 'person';
  readonly name: string;
  readonly voter: Voter;
}

export type Principal = AgentPrincipal | PersonPrincipal;

export const unauthenticated = (message: string): Refusal => ({ code: 'unauthenticated', message });

export const NOT_ISSUED = unauthenticated(
  'This token was not issued by this Countersign, or was issued after the backup that it was restored from.',
);

/** A token says only who its holder is. What they may do is read from the configuration each time. */
export function principalOf(
  claims: Claims,
  { configuration, tokens, nowMs }: { configuration: Configuration; tokens: Tokens; nowMs: number },
): Result<Principal> {
  const { name, tokenIds, expiresAtMs } = claims;
  // Sessions are in their person's own stream, which the gate reads.
  if (!isSession(claims) && !matchesIssued(claims, tokens)) return fail(NOT_ISSUED);
  if (expiresAtMs !== null && nowMs >= expiresAtMs) return fail(unauthenticated('This token has expired.'));
  if (tokenIds.some((id) => tokens.revoked.has(id))) return fail(unauthenticated('This token was revoked.'));
  const gone = fail(unauthenticated('The holder of this token is no longer in the configuration.'));
  const [tokenId] = tokenIds;

  if (claims.kind === 'requester') {
    return ok({
      kind: 'person',
      name,
      voter: { name, roles: [], groups: [], tokenId, handoffId: claims.handoffId },
    });
  }
  if (claims.kind === 'person') {
    const { groups } = claims;
    const roles = rolesOf(configuration.document, { name, groups });
    return roles
      ? ok({ kind: 'person', name, voter: { name, roles, groups, tokenId, handoffId: null } })
      : gone;
  }
  const narrowing = claims.kind === 'handoff' ? claims.narrowing : undefined;
  const { agents } = configuration.document;
  const definition = lookUp(agents, name);
  if (!definition) return gone;
  const caller = presentAuthority(agents, name, narrowing);
  const isTaskStarter = !narrowing && definition.handoff === 'required';
  return ok({ kind: 'agent', name, caller, tokenIds, expiresAtMs, narrowing, isTaskStarter });
}

/**
 * The voters whose votes still count, with the roles that they hold now. Anyone who was revoked or removed is left
 * out.
 */
export function validVoters(
  { votes, requirements }: Proposal,
  { document }: Configuration,
  tokens: Tokens,
): Voter[] {
  const voters = admittedBy(
    requirements,
    votes.map(({ voter }) => voter),
  );
  return stillValid(voters, { tokens, rolesOf: (voter) => rolesOf(document, voter) });
}
