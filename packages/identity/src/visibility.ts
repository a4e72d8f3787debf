import type { Configuration } from '@countersign/config';
import {
  currentRevisionOf,
  fail,
  findChanges,
  isFinal,
  NO_SUCH_PROPOSAL,
  ok,
  onlookerOfVoter,
  outcomeOf,
  reachOf,
  sightOf,
} from '@countersign/core';
import type { Change, Names, Onlooker, Proposal, Result, ShownProposal } from '@countersign/core';
import { loadProposal, type Found, type LogReader } from '@countersign/log';
import type { Principal } from './principal.ts';

/** A superseded proposal comes with its successor, and with how that one's arguments differ. */
export type ViewedProposal = ShownProposal & {
  readonly successor?: ShownProposal;
  readonly changes?: Change[];
};

export interface Viewer {
  readonly principal: Principal;
  readonly configuration: Configuration;
}

/** Without a configuration, no action exposes anything to an agent. */
function onlookerAt(
  names: Names,
  { facts }: Proposal,
  principal: Principal,
  configuration?: Configuration,
): Onlooker {
  if (principal.kind === 'person') return onlookerOfVoter(principal.voter);
  const exposed = configuration?.actions.get(facts.action ?? '')?.expose ?? [];
  return { kind: 'agent', reach: reachOf(names, principal.caller), exposed };
}

export const canSee = (names: Names, principal: Principal, proposal: Proposal): boolean =>
  sightOf(onlookerAt(names, proposal, principal), proposal) !== undefined;

/**
 * For a proposal that the viewer made, or that `canSee` allows. Clients branch on `final` and `outcome`, so a
 * superseded proposal reports those of its successor, even of one that the viewer may not see.
 */
export function viewProposal(names: Names, { operation, proposal }: Found, viewer: Viewer): ViewedProposal {
  const onlooker = onlookerAt(names, proposal, viewer.principal, viewer.configuration);
  const view = sightOf(onlooker, proposal);
  if (!view) throw new Error(`Proposal ${proposal.id} is not one that this caller may see.`);
  const current = currentRevisionOf(operation, proposal);
  if (current === proposal) return view;
  const [final, outcome] = [isFinal(current.status), outcomeOf(current.status)];
  const successor = sightOf(onlooker, current);
  if (!successor) return { ...view, final, outcome };
  const { code, message, result, reference } = successor;
  const changes = findChanges(view.args, successor.args, 'args');
  return { ...view, final, outcome, code, message, result, reference, successor, changes };
}

export async function findVisible(
  service: { readonly reader: LogReader; readonly names: Names },
  principal: Principal,
  id: string,
): Promise<Result<Found>> {
  const found = await loadProposal(service.reader, id);
  return found && canSee(service.names, principal, found.proposal) ? ok(found) : fail(NO_SUCH_PROPOSAL);
}
