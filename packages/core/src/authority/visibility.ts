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

/** The agent that made a proposal, as a viewer with just enough authority to see it. */
export const proposingAgentOf = ({ facts: { originHash, action, plan } }: Proposal): Viewer => ({
  kind: 'agent',
  caller: {
    originHashes: [originHash],
    actions: (plan?.actions ?? [action]).flatMap((name) => name ?? []),
    scope: [],
  },
  exposed: [],
});

/**
 * A check or a rule may be all that keeps one customer from another's data. So nothing is exposed to an agent unless
 * the proposal passed every one of them.
 */
const wasLetThrough = ({ status, requirements, approval }: Proposal) =>
  status !== 'denied' && (requirements.length > 0 || approval !== undefined);

function exposedOf(proposal: Proposal, exposed: readonly Exposable[]): Partial<ShownProposal> {
  if (!wasLetThrough(proposal)) return {};
  const fields = exposableFieldsOf(proposal);
  // A stale proposal has a `detail` if the new state failed a check. The record may now belong to another customer,
  // so the drift is hidden.
  if (proposal.explanation?.detail !== undefined) fields.drift = undefined;
  return Object.fromEntries(exposed.map((name) => [name, fields[name]]));
}

/** The one rule of who sees which fields. Undefined if the viewer may not even know that the proposal exists. */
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
      // An undo carries the agent's name but belongs to an operator. Its arguments are observed state, which the
      // agent may not see.
      if (proposal.facts.undoes !== null || !mayAccess(viewer.caller, proposal)) return undefined;
      return Object.assign(
        statusFieldsOf(proposal),
        resultFieldsOf(proposal),
        exposedOf(proposal, viewer.exposed),
      );
  }
}
