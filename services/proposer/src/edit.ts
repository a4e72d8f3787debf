import { lookUp, type Configuration } from '@countersign/config';
import { isRefusal, refuseUnlessAsked } from '@countersign/core';
import type { Caller, JsonObject, Proposal, ProposalDetails, Refusal } from '@countersign/core';
import type { PersonPrincipal } from '@countersign/identity';
import type { Proposer } from './proposer.ts';
import { rememberEdit } from './repeats/index.ts';
import type { Submitted } from './submission.ts';
import { submit } from './submit.ts';

export interface PersonRequest {
  readonly configuration: Configuration;
  readonly principal: PersonPrincipal;
}

export const ERASED: Refusal = { code: 'erased', message: "This proposal's details were erased." };

/** A person works within the authority that the agent had, less whatever it has lost since. */
function callerBehind({ review, action, scope }: ProposalDetails, { document }: Configuration): Caller {
  const { agent, context } = review;
  const { actions = [], targets = [], owner = null } = lookUp(document.agents, agent.name) ?? {};
  const stillHeld = actions.filter((name) => name === action);
  return { agent: { ...agent, owner }, context, actions: stillHeld, scope: [targets, ...scope.slice(1)] };
}

/** A reviewer's edit is a new proposal, checked and decided afresh. */
export async function edit(
  proposer: Proposer,
  { configuration, principal }: PersonRequest,
  proposal: Proposal,
  args: JsonObject,
): Promise<Submitted | Refusal> {
  const { details, facts } = proposal;
  if (!details) return ERASED;
  if (facts.undoes !== null)
    return { code: 'not_editable', message: 'An undo cannot be edited. Reject it instead.' };
  const refusal = refuseUnlessAsked(principal.voter, proposal);
  if (refusal) return refusal;
  const { action, key, keyless, expectedVersion, review } = details;
  const submission = {
    configuration,
    caller: callerBehind(details, configuration),
    tokenIds: [...new Set([...facts.tokenIds, principal.voter.tokenId])],
    action,
    args,
    key,
    repeats: keyless && { run: keyless.run ?? undefined },
    expectedVersion,
    source: review.source,
    revises: proposal.id,
    // Only a key ties the agent's next try to this operation, in which one proposal at most takes effect.
    mustSupersede: key === null && configuration.actions.get(action)?.key === undefined,
    editors: [...new Set([...review.editors, principal.name])],
  };
  const edited = await submit(proposer, submission);
  if (keyless && !isRefusal(edited)) {
    const shown = edited.proposal.details?.review.args ?? args;
    await rememberEdit(proposer, { ...submission, args: shown }, edited.operationId);
  }
  return edited;
}
