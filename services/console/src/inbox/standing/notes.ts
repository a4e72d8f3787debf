import {
  describeCoverage,
  describeDuration,
  offersStanding,
  originIdOf,
  shownNameOf,
  standingIdOf,
  writeOf,
  type Proposal,
} from '@countersign/core';
import { joined, markup, type Content } from '../markup.ts';
import { code, counted, visible } from '../parts/text.ts';
import { reviewPath, STANDING_PATH } from '../paths.ts';

/** Names a standing approval, and leads to the proposal on which it was given. That page outlasts it. */
export const standingLink = (standingId: string): Content =>
  markup`<a href="${reviewPath(originIdOf(standingId))}">${code(standingId)}</a>`;

/** What a review says of the standing approval that let its write through, or of those that its voters gave. */
export function standingNotes(proposal: Proposal): Content {
  const person = (name: string) => visible(shownNameOf(name, proposal));
  const approver = proposal.approval?.by;
  if (approver?.kind === 'standing')
    return markup`<p>Nobody was asked, because ${joined(approver.names.map(person), ' and ')} had given the standing approval ${standingLink(approver.id)}.</p>`;
  const offers = proposal.requirements.filter(offersStanding);
  const given = proposal.votes.flatMap(({ voter, standing, standingTerms = {} }) => {
    if (!standing) return [];
    const times = standing.uses !== undefined && `, up to ${counted(standing.uses, 'time')}`;
    const covers = describeCoverage(writeOf(proposal), offers, [standingTerms]);
    return markup`<p><b>${person(voter.name)}</b> also allowed, for ${describeDuration(standing.forMs)}${times}: ${visible(covers)}.</p>`;
  });
  const link = markup`<p><a href="${STANDING_PATH}#${standingIdOf(proposal.id)}">See the standing approvals that are active</a></p>`;
  return given.length > 0 && [given, approver && link];
}
