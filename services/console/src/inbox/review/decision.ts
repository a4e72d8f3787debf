import {
  describeRequirement,
  findBarringStop,
  hasVoted,
  isOverdue,
  refuseUnlessApprover,
  refuseUnlessAsked,
  unmetRequirements,
  visibleJson,
  writeOf,
} from '@countersign/core';
import type { Proposal, Requirement, Stops, Undoability, Voter } from '@countersign/core';
import { MAX_REASON_LENGTH } from '@countersign/http';
import { validVoters } from '@countersign/identity';
import { markup, type Content } from '../markup.ts';
import { isOperator, type Visit } from '../page.ts';
import { badge, card, notice } from '../parts/blocks.ts';
import { apiForm, disclosure, reasonField } from '../parts/forms.ts';
import { awaitsPerson, wordingOf } from '../parts/status.ts';
import { code, folded, time, visible, wholeText } from '../parts/text.ts';

/** How long an edit or an undo waits for policy, so that the next page seldom says `proposed`. */
const JUDGEMENT_WAIT_SECONDS = 5;

const isOpen = ({ context }: Visit, proposal: Proposal) =>
  proposal.status === 'pending' && !isOverdue(proposal, context.world.nowMs());

/** Says why this person cannot approve now, or nothing if they can. The API decides again when they do. */
export function reasonNotToApprove(visit: Visit, proposal: Proposal): string | undefined {
  const { principal, configuration, tokens } = visit;
  if (!isOpen(visit, proposal))
    return wordingOf(proposal.status === 'pending' ? { status: 'expired' } : proposal)[1];
  if (hasVoted(principal.voter, validVoters(proposal, configuration, tokens)))
    return 'You have approved this. It waits for others.';
  return refuseUnlessApprover(principal.voter, proposal)?.message;
}

export const stopWarning = (stops: Stops, proposal: Proposal): Content =>
  proposal.facts.effect !== 'read' &&
  findBarringStop(stops, writeOf(proposal), stops.revision) &&
  notice('bad', 'A stop covers this write.', 'If it is approved now, it ends as stopped.');

function whyAsked({ configuration }: Visit, proposal: Proposal, voters: readonly Voter[]): Content {
  const unmet = unmetRequirements(proposal.requirements, voters, proposal);
  const describe = (requirement: Requirement) => {
    const rule = configuration.document.policy.find(({ name }) => name === requirement.rule);
    // The file may have changed since, and then its condition is not the one that matched.
    const when = configuration.hash === proposal.facts.configurationHash && rule?.when;
    const isMet = proposal.approval !== undefined || !unmet.includes(requirement);
    const who =
      requirement.rule === '(default)' ? 'No rule matches, so policy' : ['Rule ', code(requirement.rule)];
    return markup`<li><div>${who} asks ${describeRequirement(requirement)}. ${isMet && badge('met', 'good')}</div>
      ${typeof when === 'string' && folded('When it applies', code(when.trim().replace(/\s*\n\s*/g, ' ')))}</li>`;
  };
  const votes = proposal.votes.map(({ voter, timeMs, comment }) => {
    const hasLapsed = proposal.status === 'pending' && !hasVoted(voter, voters);
    return markup`<li class="vote"><b>${visible(voter.name)}</b> approved ${time(timeMs, 'age')}
      ${hasLapsed && badge('no longer counts', 'warning')}${comment && markup`<blockquote>${wholeText(comment)}</blockquote>`}</li>`;
  });
  const none = proposal.status === 'pending' && markup`<li class="quiet">No votes yet.</li>`;
  return markup`<ul class="plain spaced">${proposal.requirements.map(describe)}${votes.length > 0 ? votes : none}</ul>`;
}

function approveForm({ id, facts }: Proposal, obstacle: string | undefined): Content {
  if (obstacle)
    return markup`<button id="approve" class="primary" disabled>Approve</button><p class="quiet">${obstacle}</p>`;
  return apiForm(
    { id: 'approve-form', path: `/v1/proposals/${id}/approve` },
    markup`<input type="hidden" name="digest" value="${facts.digest}">
      <label for="comment">Comment (optional)</label><textarea id="comment" name="comment" rows="1" maxlength="${MAX_REASON_LENGTH}"></textarea>
      <button id="approve" class="primary">Approve</button>`,
  );
}

export const mayReject = (visit: Visit, proposal: Proposal): boolean =>
  isOpen(visit, proposal) && !refuseUnlessAsked(visit.principal.voter, proposal);

export const rejectForm = ({ id }: Proposal) =>
  apiForm({ id: 'reject-form', path: `/v1/proposals/${id}/reject` }, [
    reasonField('reject-reason', 'Reason, which the agent reads'),
    markup`<button class="danger">Reject proposal</button>`,
  ]);

const editForm = ({ id, details }: Proposal) =>
  apiForm(
    { id: 'edit-form', path: `/v1/proposals/${id}/revise?wait=${JUDGEMENT_WAIT_SECONDS}`, then: 'proposal' },
    markup`<label for="args">Arguments, as JSON</label>
      <textarea id="args" name="args" rows="8" spellcheck="false" data-json required>${visibleJson(details?.review.args)}</textarea>
      <p class="quiet">This replaces the proposal and voids its votes, even if the new one is then denied.
        Someone else must approve it, unless a rule asks you as the requester.</p>
      <button>Propose edit</button>`,
  );

export function decisionCard(visit: Visit, proposal: Proposal, stops: Stops): Content {
  if (proposal.requirements.length === 0) return undefined;
  const voters = validVoters(proposal, visit.configuration, visit.tokens);
  const open = isOpen(visit, proposal);
  const others = mayReject(visit, proposal) && [
    disclosure('reject', 'Reject…', rejectForm(proposal)),
    proposal.facts.undoes === null && disclosure('edit', 'Edit…', editForm(proposal)),
  ];
  const content = markup`<div class="notice warning" data-if-changed hidden><strong>This proposal changed while you had it open.</strong></div>
    ${whyAsked(visit, proposal, voters)}${open && stopWarning(stops, proposal)}
    <div class="decide" data-open="${String(open)}">${approveForm(proposal, reasonNotToApprove(visit, proposal))}<div class="alternatives">${others}</div></div>`;
  return card('Decision', content, open && time(proposal.expiresAtMs ?? 0, 'left'));
}

function resolveForm(proposal: Proposal): Content {
  const advice = awaitsPerson(proposal)
    ? 'Do this by hand, then say what came of it.'
    : 'Look at the target first. This cannot be taken back.';
  return apiForm(
    { id: 'resolve-form', path: `/v1/proposals/${proposal.id}/resolve` },
    markup`<fieldset class="choices"><legend>${advice}</legend>
        <label><input type="radio" id="outcome-done" name="outcome" value="done" required> It took effect</label>
        <label><input type="radio" id="outcome-none" name="outcome" value="none"> It had no effect</label></fieldset>
      ${reasonField('resolve-reason', 'How do you know?')}
      <label for="reference">The target's id for it (optional)</label><input id="reference" name="reference">
      <button class="primary">Record outcome</button>`,
  );
}

const undoForm = ({ id }: Proposal) =>
  apiForm(
    { id: 'undo-form', path: `/v1/proposals/${id}/undo?wait=${JUDGEMENT_WAIT_SECONDS}`, then: 'proposal' },
    [
      reasonField('undo-reason', 'Why undo it?'),
      markup`<p class="quiet">An undo is a new proposal, which policy judges like any other.</p><button>Propose undo</button>`,
    ],
  );

export function operatorCard(visit: Visit, proposal: Proposal, undoability: Undoability): Content {
  if (proposal.status === 'unknown')
    return card('Resolve', isOperator(visit) ? resolveForm(proposal) : 'An operator records what happened.');
  return (
    undoability.state !== 'none' &&
    isOperator(visit) &&
    card('Reverse this write', disclosure('undo', 'Undo…', undoForm(proposal)))
  );
}
