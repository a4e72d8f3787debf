import { rolesOf, type Configuration } from '@countersign/config';
import { fail, MAX_DIGESTS_SIGNED, ok, PASSKEYS, usablePasskeys } from '@countersign/core';
import type { Refusal, Result, StandingBounds, Tokens, Vote, Voter } from '@countersign/core';
import { assertionSchema, isForged } from '@countersign/identity';
import * as z from 'zod';
import type { Approval } from './approval.ts';

export const proofSchema = assertionSchema
  .extend({ digests: z.array(z.string().regex(/^v1:[0-9a-f]{64}$/)).max(MAX_DIGESTS_SIGNED) })
  .describe("A passkey's signature over these digests, for a rule with `proof: passkey`.");

export type SubmittedProof = z.output<typeof proofSchema>;

const refused = (message: string): Refusal => ({ code: 'passkey_refused', message });

interface Casting {
  readonly configuration: Configuration;
  readonly tokens: Tokens;
  readonly digest: string;
  readonly standing: StandingBounds | undefined;
}

/** The vote as it is recorded: cast with the passkey, and with only the roles that the configuration lists. */
export async function signedVoteOf(
  { watcher }: Approval,
  { name, handoffId }: Voter,
  { credentialId, digests, ...assertion }: SubmittedProof,
  { configuration, tokens, digest, standing }: Casting,
): Promise<Result<Pick<Vote, 'voter' | 'proof'>>> {
  const passkeys = await watcher.load(PASSKEYS);
  const passkey = usablePasskeys(passkeys, tokens).find(({ credential }) => credential.id === credentialId);
  if (passkey?.name !== name) return fail(refused('That passkey is not yours, or was revoked.'));
  const roles = rolesOf(configuration.document, { name, groups: [] }) ?? [];
  const voter = { name, roles, groups: [], tokenId: passkey.passkeyId, handoffId };
  const vote = { voter, proof: { digests, assertion } };
  return (await isForged({ ...vote, standing }, digest, passkeys))
    ? fail(refused('Your passkey did not sign this proposal, or did not check that it is you.'))
    : ok(vote);
}
