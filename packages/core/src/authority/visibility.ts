import { mayAccess, type HashedCaller } from '../operation/arrival.ts';
import type { Proposal, Voter } from '../operation/proposal.ts';
import { asksCustomer } from './quorum.ts';
import {
  resultFieldsOf,
  exposableFieldsOf,
  questionFieldsOf,
  staffFieldsOf,
  statusFieldsOf,
} from './shown.ts';
import type { Exposable, ShownProposal } from './shown.ts';

/** Whoever is to be shown a proposal. A customer holds the requester's token of one handoff. */
export type Viewer =
  | { readonly kind: 'agent'; readonly caller: HashedCaller; readonly exposed: readonly Exposable[] }
  | { readonly kind: 'customer'; readonly handoffId: string }
  | { readonly kind: 'staff' };

export const STAFF: Viewer = { kind: 'staff' };

export const viewerOfVoter = ({ handoffId }: Voter): Viewer =>
  handoffId === null ? STAFF : { kind: 'customer', handoffId };

/** The agent that made a proposal, with just enough authority to reach it. */
export const proposingAgentOf = ({ facts: { originHash, action } }: Proposal): Viewer => ({
  kind: 'agent',
  caller: { originHashes: [originHash], actions: action === null ? [] : [action], scope: [] },
  exposed: [],
});

/** Checks and rules may be what keeps customers apart, so nothing is exposed unless all of them let it through. */
const wasLetThrough = ({ status, requirements, approval }: Proposal) =>
  status !== 'denied' && (requirements.length > 0 || approval !== undefined);

function exposedOf(proposal: Proposal, exposed: readonly Exposable[]): Partial<ShownProposal> {
  if (!wasLetThrough(proposal)) return {};
  const fields = exposableFieldsOf(proposal);
  // A stale proposal has a detail if the new state failed a check, which may be because it is now someone else's.
  if (proposal.explanation?.detail !== undefined) fields.drift = undefined;
  return Object.fromEntries(exposed.map((name) => [name, fields[name]]));
}

/** The one rule of who sees what. Nothing, if the onlooker may not even know that the proposal exists. */
export function showProposalTo(viewer: Viewer, proposal: Proposal): ShownProposal | undefined {
  switch (viewer.kind) {
    case 'staff':
      return Object.assign(
        statusFieldsOf(proposal),
        resultFieldsOf(proposal),
        exposableFieldsOf(proposal),
        staffFieldsOf(proposal),
      );
    case 'customer':
      if (!asksCustomer(viewer.handoffId, proposal)) return undefined;
      return Object.assign(statusFieldsOf(proposal), questionFieldsOf(proposal));
    case 'agent':
      // An undo is an operator's, though it bears the agent's name, and its arguments are observed state.
      if (proposal.facts.undoes !== null || !mayAccess(viewer.caller, proposal)) return undefined;
      return Object.assign(
        statusFieldsOf(proposal),
        resultFieldsOf(proposal),
        exposedOf(proposal, viewer.exposed),
      );
  }
}
