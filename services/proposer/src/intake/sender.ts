import { fail, ok, TOKENS, type AgentKey, type Result } from '@countersign/core';
import {
  CONFIGURATION_INACTIVE,
  refuseAccess,
  type Access,
  type Admitted,
  type Gate,
} from '@countersign/http';
import { principalOf, unauthenticated, type AgentPrincipal } from '@countersign/identity';
import type { Proposer } from '../proposer.ts';

export type Sender = Admitted & { readonly principal: AgentPrincipal };

/** The agent whose key this is, with the authority that it has now. */
export async function holderOf(
  { configuration: held, reader, world }: Proposer,
  key: AgentKey,
): Promise<Result<Sender>> {
  const [configuration, tokens] = await Promise.all([held.active(), reader.load(TOKENS)]);
  if (!configuration) return fail(CONFIGURATION_INACTIVE);
  const identified = principalOf(
    { kind: 'agent', name: key.agent, tokenIds: [key.keyId], expiresAtMs: key.expiresAtMs },
    { configuration, tokens, nowMs: world.nowMs() },
  );
  return identified.ok && identified.value.kind === 'agent'
    ? ok({ principal: identified.value, configuration })
    : fail(unauthenticated('This key was revoked, has expired, or is of no configured agent.'));
}

/** A sealed call has the authority of the token in it, or else that of its key. The key must be good either way. */
export async function admitSender(
  proposer: Proposer,
  gate: Gate,
  { key, token, access }: { readonly key: AgentKey; readonly token?: string; readonly access: Access },
): Promise<Result<Sender>> {
  const holder = await holderOf(proposer, key);
  if (!holder.ok) return holder;
  if (token === undefined) {
    const { principal, configuration } = holder.value;
    await proposer.watcher.catchUp();
    const refusal = refuseAccess(access, principal) ?? gate.countRequest(principal, configuration);
    return refusal ? fail(refusal) : holder;
  }
  const admitted = await gate.admit(token, access);
  if (!admitted.ok) return admitted;
  const { principal, configuration } = admitted.value;
  return principal.kind === 'agent'
    ? ok({ principal, configuration })
    : fail({ code: 'forbidden', message: "Only an agent's token can be used over Kafka." });
}
