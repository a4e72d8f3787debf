import type { Configuration } from '@countersign/config';
import { authorityBehind, ERASED, fail, refuseUnlessAsked } from '@countersign/core';
import type { JsonObject, Proposal, Result } from '@countersign/core';
import type { PersonPrincipal } from '@countersign/identity';
import { unabridged } from '@countersign/log';
import type { Proposer } from './proposer.ts';
import { rememberEdit } from './repeats/index.ts';
import type { Submitted } from './submission.ts';
import { submit } from './submit.ts';

export interface PersonRequest {
  readonly configuration: Configuration;
  readonly principal: PersonPrincipal;
}

/** A reviewer's edit is a new proposal, checked and decided afresh. */
export async function edit(
  proposer: Proposer,
  { configuration, principal }: PersonRequest,
  proposal: Proposal,
  args: JsonObject,
): Promise<Result<Submitted>> {
  const { details, facts } = proposal;
  if (!details) return fail(ERASED);
  if (facts.undoes !== null)
    return fail({ code: 'not_editable', message: 'An undo cannot be edited. Reject it instead.' });
  const refusal = refuseUnlessAsked(principal.voter, proposal);
  if (refusal) return fail(refusal);
  const { action, key, keyless, expectedVersion, review } = details;
  const submission = {
    configuration,
    // The editor works within the authority that the agent had, less whatever it has lost since.
    caller: authorityBehind(configuration.document.agents, details),
    tokenIds: [...new Set([...facts.tokenIds, principal.voter.tokenId])],
    action,
    args,
    key,
    repeats: keyless && { run: keyless.run ?? undefined },
    expectedVersion,
    source: review.source,
    revises: proposal.id,
    // Without a key, the agent's next try would be another operation. Editing a proposal that has ended could then
    // cause the effect twice.
    mustSupersede: key === null && configuration.actions.get(action)?.key === undefined,
    editors: [...new Set([...review.editors, principal.name])],
  };
  const edited = await submit(proposer, submission);
  if (keyless && edited.ok) {
    const shown = (await unabridged(proposer.reader, edited.value)).proposal.details?.review.args ?? args;
    await rememberEdit(proposer, { ...submission, args: shown }, edited.value.operationId);
  }
  return edited;
}
