import { isSigned, PASSKEYS, signatureClaimedBy } from '@countersign/core';
import type { Passkeys, Proposal, Vote } from '@countersign/core';
import type { StreamSource } from '@countersign/log';
import { isGenuine } from './webauthn.ts';

/** Whether a vote claims to be signed with a passkey, and is not. Approval, the executor and the verifier all ask this. */
export async function isForged(
  vote: Pick<Vote, 'voter' | 'proof' | 'standing'>,
  digest: string,
  passkeys: Passkeys,
): Promise<boolean> {
  if (!isSigned(vote.voter)) return false;
  const claimed = signatureClaimedBy(vote, digest, passkeys);
  return !claimed || !(await isGenuine(claimed));
}

export async function withoutForgedVotes(source: StreamSource, proposal: Proposal): Promise<Proposal> {
  if (!proposal.votes.some(({ voter }) => isSigned(voter))) return proposal;
  const passkeys = await source.load(PASSKEYS);
  const forged = await Promise.all(
    proposal.votes.map((vote) => isForged(vote, proposal.facts.digest, passkeys)),
  );
  return { ...proposal, votes: proposal.votes.filter((_, index) => !forged[index]) };
}
