import type { Configuration } from '@countersign/config';
import {
  authorityBehind,
  ERASED,
  fail,
  isWaiting,
  NOT_REVIVABLE,
  ok,
  refuseUnlessAsked,
  requirementsKeptBy,
  sameJson,
} from '@countersign/core';
import type { JsonObject, Proposal, Refusal, Result } from '@countersign/core';
import type { EditPreview } from '@countersign/http';
import type { PersonPrincipal } from '@countersign/identity';
import { unabridged, type LoadedProposal } from '@countersign/log';
import { previewOf, refusalOfDenial } from './edit-preview.ts';
import { findOperationId } from './operation-keys.ts';
import type { Proposer } from './proposer.ts';
import { record } from './record.ts';
import { rememberEdit } from './repeats/index.ts';
import type { Submitted } from './submission.ts';
import { checkSubmission, workOutUnlessRepeat, type CheckedSubmission } from './submit.ts';

export interface PersonRequest {
  readonly configuration: Configuration;
  readonly principal: PersonPrincipal;
}

const notEditable = (message: string): Refusal => ({ code: 'not_editable', message });

const UNCHANGED: Refusal = {
  code: 'edit_unchanged',
  message: 'The edit changes no argument, so the proposal and its votes stay as they are.',
};

const OUTDATED: Refusal = {
  code: 'edit_outdated',
  message: 'The target, the rules or the votes have changed since this edit was checked. Check it again.',
};

const OF_ANOTHER_OPERATION: Refusal = {
  code: 'revision_conflict',
  message:
    'The edit changes an argument that says which operation this is, so it cannot replace this proposal. Reject the proposal, and have the agent propose the other one.',
};

/** The submission that an edit stands for, once it has passed the checks that need no target. */
async function checkEdit(
  proposer: Proposer,
  { configuration, principal }: PersonRequest,
  { operationId, proposal }: LoadedProposal,
  args: JsonObject,
): Promise<Result<CheckedSubmission>> {
  const { details, facts } = proposal;
  if (!details) return fail(ERASED);
  if (facts.undoes !== null) return fail(notEditable('An undo cannot be edited. Reject it instead.'));
  if (facts.plan ?? facts.step)
    return fail(notEditable('A plan and its steps cannot be edited. Reject it, and say what should change.'));
  const refusal = refuseUnlessAsked(principal.voter, proposal);
  if (refusal) return fail(refusal);
  const { action, key, keyless, expectedVersion, review } = details;
  const checked = await checkSubmission(proposer, {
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
    keptRequirements: requirementsKeptBy(principal.voter, proposal),
  });
  if (!checked.ok) return fail(refusalOfDenial(checked.reason.denial));
  const { submission, call } = checked.value;
  if (isWaiting(proposal.status) && sameJson(submission.args, review.args)) return fail(UNCHANGED);
  const isSameOperation = (await findOperationId(proposer, submission, call)) === operationId;
  return isSameOperation ? checked : fail(OF_ANOTHER_OPERATION);
}

/** Says what an edit would do, or why it would be refused. It reads the target, and records nothing. */
export async function previewEdit(
  proposer: Proposer,
  request: PersonRequest,
  found: LoadedProposal,
  args: JsonObject,
): Promise<Result<EditPreview>> {
  const checked = await checkEdit(proposer, request, found, args);
  if (!checked.ok) return checked;
  const previewed = await workOutUnlessRepeat(proposer, checked.value, async (workedOut) =>
    checked.value.submission.mustSupersede && !isWaiting((workedOut.earlier.at(-1) as Proposal).status)
      ? fail(NOT_REVIVABLE)
      : previewOf(proposer, request.principal.voter, checked.value, workedOut),
  );
  if (!previewed.ok) return previewed;
  const { value } = previewed;
  return 'replayed' in value
    ? fail({
        code: 'revision_conflict',
        message: `This very edit was made already, as ${value.proposal.id}.`,
      })
    : ok(value);
}

/**
 * A reviewer's edit is a new proposal, checked and decided afresh. With the `fingerprint` of a preview, it is made
 * only if that preview still holds.
 */
export async function edit(
  proposer: Proposer,
  request: PersonRequest,
  found: LoadedProposal,
  { args, fingerprint }: { readonly args: JsonObject; readonly fingerprint?: string },
): Promise<Result<Submitted>> {
  const checked = await checkEdit(proposer, request, found, args);
  if (!checked.ok) return checked;
  const { submission } = checked.value;
  const edited = await workOutUnlessRepeat(proposer, checked.value, async (workedOut) => {
    const preview = await previewOf(proposer, request.principal.voter, checked.value, workedOut);
    if (!preview.ok) return preview;
    if (fingerprint === undefined) return record(proposer, submission, workedOut);
    if (fingerprint !== preview.value.fingerprint) return fail(OUTDATED);
    return record(proposer, { ...submission, wasPreviewed: true }, workedOut);
  });
  if (submission.repeats && edited.ok) {
    const shown = (await unabridged(proposer.reader, edited.value)).proposal.details?.review.args ?? args;
    await rememberEdit(proposer, { ...submission, args: shown }, edited.value.operationId);
  }
  return edited;
}
