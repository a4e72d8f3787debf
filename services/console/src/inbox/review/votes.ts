import {
  describeRequirement,
  hasVoted,
  isOverdue,
  refuseUnlessApprover,
  unmetRequirements,
} from '@countersign/core';
import type { Proposal, Requirement, Voter } from '@countersign/core';
import { validVoters } from '@countersign/identity';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { badge } from '../parts/blocks.ts';
import { wordingOf } from '../parts/status.ts';
import { code, folded, time, visible, wholeText } from '../parts/text.ts';

export const isOpen = ({ context }: Visit, proposal: Proposal) =>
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

export function whyAsked({ configuration }: Visit, proposal: Proposal, voters: readonly Voter[]): Content {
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
