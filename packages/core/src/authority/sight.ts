import { canReach, type Reach } from '../operation/admission.ts';
import type { Proposal, Voter } from '../operation/proposal.ts';
import { asksCustomer } from './quorum.ts';
import { answerOf, exposableOf, questionOf, recordOf, standingOf } from './shown.ts';
import type { Exposable, ShownProposal } from './shown.ts';

/** Whoever is to be shown a proposal. A customer holds the requester's token of one handoff. */
export type Onlooker =
  | { readonly kind: 'agent'; readonly reach: Reach; readonly exposed: readonly Exposable[] }
  | { readonly kind: 'customer'; readonly handoffId: string }
  | { readonly kind: 'staff' };

export const STAFF: Onlooker = { kind: 'staff' };

export const onlookerOfVoter = ({ handoffId }: Voter): Onlooker =>
  handoffId === null ? STAFF : { kind: 'customer', handoffId };

/** The agent that made a proposal, with just enough authority to reach it. */
export const agentOf = ({ facts: { originHash, action } }: Proposal): Onlooker => ({
  kind: 'agent',
  reach: { originHashes: [originHash], actions: action === null ? [] : [action], scope: [] },
  exposed: [],
});

/** Checks and rules may be what keeps customers apart, so nothing is exposed unless all of them let it through. */
const wasLetThrough = ({ status, requirements, approval }: Proposal) =>
  status !== 'denied' && (requirements.length > 0 || approval !== undefined);

function exposedOf(proposal: Proposal, exposed: readonly Exposable[]): Partial<ShownProposal> {
  if (!wasLetThrough(proposal)) return {};
  const fields = exposableOf(proposal);
  // A stale proposal has a detail if the new state failed a check, which may be because it is now someone else's.
  if (proposal.explanation?.detail !== undefined) fields.drift = undefined;
  return Object.fromEntries(exposed.map((name) => [name, fields[name]]));
}

/** The one rule of who sees what. Nothing, if the onlooker may not even know that the proposal exists. */
export function sightOf(onlooker: Onlooker, proposal: Proposal): ShownProposal | undefined {
  switch (onlooker.kind) {
    case 'staff':
      return Object.assign(
        standingOf(proposal),
        answerOf(proposal),
        exposableOf(proposal),
        recordOf(proposal),
      );
    case 'customer':
      if (!asksCustomer(onlooker.handoffId, proposal)) return undefined;
      return Object.assign(standingOf(proposal), questionOf(proposal));
    case 'agent':
      // An undo is an operator's, though it bears the agent's name, and its arguments are observed state.
      if (proposal.facts.undoes !== null || !canReach(onlooker.reach, proposal)) return undefined;
      return Object.assign(standingOf(proposal), answerOf(proposal), exposedOf(proposal, onlooker.exposed));
  }
}
