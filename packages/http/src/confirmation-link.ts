import { sign } from 'node:crypto';
import type { Configuration } from '@countersign/config';
import { canonicalJson, confirmationOf, customerAskedBy, fail, ok, sha256, TOKENS } from '@countersign/core';
import type { Confirmation, ConfirmationFacts, Customer, Proposal, Refusal, Result } from '@countersign/core';
import { validVoters, type PersonPrincipal } from '@countersign/identity';
import { loadProposal, type LoadedProposal } from '@countersign/log';
import * as z from 'zod';
import { CONFIGURATION_INACTIVE, isSameSecret, type Gate } from './gate.ts';
import type { HttpService } from './proposal-reply.ts';

/** All that a customer's browser requests is below this path, so a proxy can publish it alone. */
export const CONFIRMATION_PATH = '/inbox/confirm';

const DIGEST_MARK_LENGTH = 24;
const SEAL_LENGTH = 32;

/** The part of a link after its `#`, which a browser sends to no server and puts in no referrer. */
export const linkSecret = z.string().max(1000);

const NO_SUCH_LINK: Refusal = { code: 'unauthenticated', message: 'This confirmation link is not valid.' };

export const confirmationPath = (proposalId: string): string => `${CONFIRMATION_PATH}/${proposalId}`;

const markOf = ({ facts }: Proposal) => facts.digest.slice(-DIGEST_MARK_LENGTH);

/**
 * Only the holder of the approval service's key can work this out. An Ed25519 signature is the same each time, so
 * nothing of a link is stored, every instance knows it, and a webhook that is sent again holds the same one.
 */
async function secretOf({ journal, logId }: HttpService, proposalId: string, tokenId: string, mark: string) {
  const { privateKey } = await journal.signingKey();
  const sealed = `countersign-confirmation:${canonicalJson([logId, proposalId, tokenId, mark])}`;
  const seal = sha256(sign(null, Buffer.from(sealed), privateKey).toString('hex')).slice(0, SEAL_LENGTH);
  return `${tokenId}.${mark}.${seal}`;
}

/** Whoever has this can answer as the customer. It lacks only the origin. */
export const confirmationLinkOf = async (
  approval: HttpService,
  proposal: Proposal,
  { tokenId }: Customer,
): Promise<string> =>
  `${confirmationPath(proposal.id)}#${await secretOf(approval, proposal.id, tokenId, markOf(proposal))}`;

type FactsOf = (proposal: Proposal) => ConfirmationFacts;

export async function loadConfirmationFacts(
  { reader, world }: HttpService,
  configuration: Configuration,
): Promise<FactsOf> {
  const tokens = await reader.load(TOKENS);
  return (proposal) => ({
    tokens,
    validVoters: validVoters(proposal, configuration, tokens),
    nowMs: world.nowMs(),
  });
}

export interface OpenedLink extends LoadedProposal, Confirmation {
  readonly principal: PersonPrincipal & { readonly voter: Customer };
  readonly configuration: Configuration;
  readonly factsOf: FactsOf;
}

/** What a link stands for now, even if it has ended. A link is no token, so the gate admits it to no other route. */
export async function openConfirmationLink(
  approval: HttpService,
  gate: Gate,
  proposalId: string,
  secret: string,
): Promise<Result<OpenedLink>> {
  const { watcher } = approval;
  const [tokenId = '', mark = ''] = secret.split('.');
  // The seal comes first, so that a stranger can neither make us load a proposal nor learn that one exists.
  if (!isSameSecret(secret, await secretOf(approval, proposalId, tokenId, mark))) return fail(NO_SUCH_LINK);
  await watcher.catchUp();
  const [configuration, found] = await Promise.all([
    approval.configuration.active(watcher),
    loadProposal(watcher, proposalId),
  ]);
  if (!configuration) return fail(CONFIGURATION_INACTIVE);
  const voter = found && customerAskedBy(found.proposal, tokenId);
  // After a backup is restored, another proposal can have the same id.
  if (!voter || markOf(found.proposal) !== mark) return fail(NO_SUCH_LINK);
  const principal = { kind: 'person', name: voter.name, voter } as const;
  const refusal = gate.countRequest(principal, configuration);
  if (refusal) return fail(refusal);
  const factsOf = await loadConfirmationFacts(approval, configuration);
  const confirmation = confirmationOf(found.proposal, voter, factsOf(found.proposal));
  return ok({ principal, configuration, factsOf, ...found, ...confirmation });
}
