import type { Vote, VoteProof, Voter } from '../operation/proposal.ts';
import { sha256 } from '../values/json.ts';
import { isEnrolled, isPasskeyId, type Passkey, type Passkeys } from './passkeys.ts';
import { standingDigestOf } from './standing.ts';

/** As many as the inbox reviews together. */
export const MAX_DIGESTS_SIGNED = 50;

/** A signed vote is cast with its passkey and not with a token, so revoking the passkey discards the vote. */
export const isSigned = ({ tokenId = '' }: Partial<Pick<Voter, 'tokenId'>>): boolean => isPasskeyId(tokenId);

/**
 * The groups whose roles a voter holds. Only the approval service vouches for groups, and a signed vote must not rest
 * on its word.
 */
export const countedGroupsOf = (voter: Pick<Voter, 'tokenId' | 'groups'>): readonly string[] =>
  isSigned(voter) ? [] : voter.groups;

/** The text that a passkey signs to vote for these digests. The prefix keeps it apart from a sign-in. */
export const voteChallengeOf = (digests: readonly string[]): string =>
  `countersign-vote:${sha256(digests.join('\n'))}`;

/** All that is left to check of a proof: that this passkey signed this text. */
export interface ClaimedSignature {
  readonly passkey: Passkey;
  readonly challenge: string;
  readonly assertion: VoteProof['assertion'];
}

/** Undefined if the vote cannot be genuine, whatever its signature is. */
export function signatureClaimedBy(
  { voter, proof, standing }: Pick<Vote, 'voter' | 'proof' | 'standing'>,
  digest: string,
  passkeys: Passkeys,
): ClaimedSignature | undefined {
  const passkey = passkeys.get(voter.tokenId);
  if (!isEnrolled(passkey) || passkey.name !== voter.name || voter.handoffId !== null) return undefined;
  // A forger may have given the proof any shape.
  if (!Array.isArray(proof?.digests) || !proof.digests.includes(digest)) return undefined;
  if (standing && !proof.digests.includes(standingDigestOf(digest, standing))) return undefined;
  return { passkey, challenge: voteChallengeOf(proof.digests), assertion: proof.assertion };
}
