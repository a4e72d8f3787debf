import { staffingOf, type Configuration } from '@countersign/config';
import {
  currentRevisionOf,
  describeShortfall,
  fail,
  findChanges,
  hashCaller,
  isFinal,
  NO_SUCH_PROPOSAL,
  ok,
  outcomeOf,
  shortfallsOf,
  showProposalTo,
  viewerOfVoter,
} from '@countersign/core';
import type { Change, Names, Proposal, Result, ShownProposal, Viewer } from '@countersign/core';
import { loadProposal, type LoadedProposal, type StreamSource } from '@countersign/log';
import type { Principal } from './principal.ts';

/** A superseded proposal comes with its successor, and with how that one's arguments differ. */
type ViewedProposal = ShownProposal & {
  readonly successor?: ShownProposal;
  readonly changes?: Change[];
};

export interface ViewRequest {
  readonly principal: Principal;
  readonly configuration: Configuration;
}

/** Without a configuration, no action exposes anything to an agent. */
export function viewerOf(
  names: Names,
  { facts }: { readonly facts: Pick<Proposal['facts'], 'action'> },
  principal: Principal,
  configuration?: Configuration,
): Viewer {
  if (principal.kind === 'person') return viewerOfVoter(principal.voter);
  const exposed = configuration?.actions.get(facts.action ?? '')?.expose ?? [];
  return { kind: 'agent', caller: hashCaller(names, principal.caller), exposed };
}

export const canSee = (names: Names, principal: Principal, proposal: Proposal): boolean =>
  showProposalTo(viewerOf(names, proposal, principal), proposal) !== undefined;

function withShortfalls(
  view: ShownProposal,
  proposal: Proposal,
  { configuration }: ViewRequest,
): ShownProposal {
  const { status, requirements, details } = proposal;
  if (status !== 'pending' || !details) return view;
  const warnings = shortfallsOf(requirements, staffingOf(configuration.document), details.review).map(
    (shortfall) => `This proposal can never be approved. ${describeShortfall(shortfall)}`,
  );
  return warnings.length > 0 ? { ...view, warnings } : view;
}

/**
 * Shows a proposal that the caller made or that `canSee` allows, and throws for any other. Clients branch on `final`
 * and `outcome`, so a superseded proposal reports those of its successor, even if the caller may not see the
 * successor.
 */
export function viewProposal(
  names: Names,
  { operation, proposal }: LoadedProposal,
  request: ViewRequest,
): ViewedProposal {
  const viewer = viewerOf(names, proposal, request.principal, request.configuration);
  const view = showProposalTo(viewer, proposal);
  if (!view) throw new Error(`Proposal ${proposal.id} is not one that this caller may see.`);
  const current = currentRevisionOf(operation, proposal);
  if (current === proposal) return viewer.kind === 'staff' ? withShortfalls(view, proposal, request) : view;
  const [final, outcome] = [isFinal(current.status), outcomeOf(current.status)];
  const successor = showProposalTo(viewer, current);
  if (!successor) return { ...view, final, outcome };
  const { code, message, result, reference } = successor;
  const changes = findChanges(view.args, successor.args, 'args');
  return { ...view, final, outcome, code, message, result, reference, successor, changes };
}

/** For a request that has passed the gate, where the watcher has caught up. */
export async function findVisible(
  service: { readonly watcher: StreamSource; readonly names: Names },
  principal: Principal,
  id: string,
): Promise<Result<LoadedProposal>> {
  const found = await loadProposal(service.watcher, id);
  return found && canSee(service.names, principal, found.proposal) ? ok(found) : fail(NO_SUCH_PROPOSAL);
}
