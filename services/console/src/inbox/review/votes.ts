import { describeRequirement, hasVoted, inWords, isOverdue, refuseUnlessApprover } from '@countersign/core';
import {
  escalationDueMsOf,
  hadNoEffect,
  isViaSlack,
  rolesAskedBy,
  shownNameOf,
  tallyVotes,
  voterFactsOf,
  votesStillNeeded,
  wouldHelp,
} from '@countersign/core';
import type { Proposal, Requirement, VoteTally, Voter } from '@countersign/core';
import { validVoters } from '@countersign/identity';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { badge } from '../parts/blocks.ts';
import { wordingOf } from '../parts/status.ts';
import { code, counted, folded, time, visible, wholeText } from '../parts/text.ts';

export const isOpen = ({ context }: Visit, proposal: Proposal) =>
  proposal.status === 'pending' && !isOverdue(proposal, context.world.nowMs());

const countedVoters = ({ configuration, tokens }: Visit, proposal: Proposal) =>
  validVoters(proposal, configuration, tokens).map((voter) => voterFactsOf(voter, proposal));

const needsVisitor = (visit: Visit, proposal: Proposal) =>
  wouldHelp(
    voterFactsOf(visit.principal.voter, proposal),
    proposal.requirements,
    countedVoters(visit, proposal),
  );

/** Says why this person cannot approve now, or nothing if they can. The API decides again when they do. */
export function reasonNotToApprove(visit: Visit, proposal: Proposal): string | undefined {
  const { principal } = visit;
  if (!isOpen(visit, proposal))
    return wordingOf(proposal.status === 'pending' ? { status: 'expired' } : proposal)[1];
  if (hasVoted(principal.voter, countedVoters(visit, proposal)) && !needsVisitor(visit, proposal))
    return 'You have approved this. It waits for others.';
  return refuseUnlessApprover(principal.voter, proposal)?.message;
}

function describeMissing({ requirement, countedVotes, missingVotes }: VoteTally): string {
  if (requirement.byRequester) return `the vote of ${describeRequirement(requirement)}`;
  const votes = counted(missingVotes, countedVotes > 0 ? 'more vote' : 'vote');
  const from = requirement.role === null ? '' : ` from the role ${rolesAskedBy(requirement).join(' or ')}`;
  return `${votes}${from}${requirement.proof ? ' by passkey' : ''}`;
}

/** One sentence on what an open proposal still waits for, the same in the queue, a batch and a review. */
export function votesNeeded(visit: Visit, proposal: Proposal): Content {
  if (!isOpen(visit, proposal)) return undefined;
  const needed = votesStillNeeded(proposal.requirements, countedVoters(visit, proposal));
  const sentence =
    needed.length === 0
      ? 'Has the votes that it needs. Approve it once more to release it.'
      : `Needs ${inWords(needed.map(describeMissing))}.`;
  const mayOverlap = needed.length > 1 && needed.some(({ requirement }) => requirement.proof);
  const isSpare = !needsVisitor(visit, proposal) && !reasonNotToApprove(visit, proposal);
  return markup`<span class="needed">${sentence}${mayOverlap && ' One vote can count for more than one of these.'}${isSpare && ' Your vote would not count towards that.'}</span>`;
}

function describeEscalation(
  visit: Visit,
  proposal: Proposal,
  requirement: Requirement,
  isMet: boolean,
): Content {
  const { escalate, escalatedAtMs } = requirement;
  if (!escalate) return undefined;
  if (escalatedAtMs !== undefined)
    return markup`<div class="quiet">Escalated to the role ${escalate.role} ${time(escalatedAtMs, 'age')}.</div>`;
  const dueMs = !isMet && isOpen(visit, proposal) ? escalationDueMsOf(requirement, proposal) : undefined;
  return (
    dueMs &&
    markup`<div class="quiet">If votes are still missing at ${time(dueMs)}, the role ${escalate.role} is asked too.</div>`
  );
}

export function whyAsked(visit: Visit, proposal: Proposal, voters: readonly Voter[]): Content {
  const { configuration } = visit;
  const tallies = tallyVotes(
    proposal.requirements,
    voters.map((voter) => voterFactsOf(voter, proposal)),
  );
  const describe = ({ requirement, missingVotes }: VoteTally) => {
    const rule = configuration.document.policy.find(({ name }) => name === requirement.rule);
    // The file may have changed since, and then its condition is not the one that matched.
    const when = configuration.hash === proposal.facts.configurationHash && rule?.when;
    const isMet = proposal.approval !== undefined || missingVotes === 0;
    const { limit } = requirement;
    const why = limit && `, because this would pass its budget of ${limit.max} in ${limit.window}`;
    const who =
      requirement.rule === '(default)'
        ? 'No rule matches, so policy'
        : [limit ? 'Limit ' : 'Rule ', code(requirement.rule)];
    return markup`<li><div>${who} asks ${describeRequirement(requirement)}${why}. ${isMet && badge('met', hadNoEffect(proposal.status) ? 'plain' : 'good')}</div>
      ${describeEscalation(visit, proposal, requirement, isMet)}${typeof when === 'string' && folded('When it applies', code(when.trim().replace(/\s*\n\s*/g, ' ')))}</li>`;
  };
  const votes = proposal.votes.map(({ voter, timeMs, comment }) => {
    // Someone whose vote was revoked may have voted again, with another token.
    const present = voters.find(({ tokenId }) => tokenId === voter.tokenId);
    const hasLapsed =
      proposal.status === 'pending' && (!present || refuseUnlessApprover(present, proposal) !== undefined);
    return markup`<li class="vote"><b>${visible(shownNameOf(voter.name, proposal))}</b> approved${isViaSlack(voter) && ' through Slack'} ${time(timeMs, 'age')}
      ${hasLapsed && badge('no longer counts', 'warning')}${comment && markup`<blockquote>${wholeText(comment)}</blockquote>`}</li>`;
  });
  const none = proposal.status === 'pending' && markup`<li class="quiet">No votes yet.</li>`;
  const needed = votes.length > 0 && votesNeeded(visit, proposal);
  return markup`<ul class="plain spaced">${tallies.map(describe)}${votes.length > 0 ? votes : none}${needed && markup`<li>${needed}</li>`}</ul>`;
}
