import { findBarringStop, isPlan, nameOfSteps, writesOf, type Proposal, type Stops } from '@countersign/core';
import { joined, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { notice } from '../parts/blocks.ts';
import { list } from '../parts/listing.ts';
import { visible } from '../parts/text.ts';
import { proposalLink } from './contents.ts';
import { keptRequirementsNotice, shortfallWarnings } from './shortfalls.ts';
import { isOpen } from './votes.ts';

const MAX_TARGETS_LOOKED_UP = 20;
const MAX_UNKNOWN_FOR_TARGET = 6;

function stopWarning(stops: Stops, proposal: Proposal): Content {
  const covered = writesOf(proposal).flatMap((write, index) =>
    findBarringStop(stops, write, stops.revision) ? index : [],
  );
  if (covered.length === 0) return undefined;
  return isPlan(proposal)
    ? notice(
        'bad',
        `A stop covers ${nameOfSteps(covered)}.`,
        'If the plan is approved now, it cannot finish.',
      )
    : notice('bad', 'A stop covers this write.', 'If it is approved now, it ends as stopped.');
}

async function unknownWarning(visit: Visit, { id, details }: Proposal): Promise<Content> {
  const others = new Set<string>();
  for (const target of details?.review.targets?.slice(0, MAX_TARGETS_LOOKED_UP) ?? []) {
    const query = { statuses: ['unknown'], target, limit: MAX_UNKNOWN_FOR_TARGET } as const;
    await list(
      visit,
      query,
      (other) => other.id !== id && other.facts.step?.planId !== id && others.add(other.id),
    );
  }
  const links = joined([...others].map(proposalLink));
  return others.size > 0 && notice('warning', 'Another write to this target has an unknown outcome:', links);
}

function editWarning({ facts: { revises }, details }: Proposal): Content {
  if (revises === null) return undefined;
  const editors = details?.review.editors ?? [];
  const headline =
    editors.length > 0
      ? ['This proposal was edited by ', joined(editors.map(visible), ' and '), '.']
      : 'The agent revised this proposal.';
  return notice('warning', headline, ['It replaces ', proposalLink(revises)]);
}

/** All that someone should know before they vote, whether they review the proposal alone or in a batch. */
export async function warningsFor(visit: Visit, proposal: Proposal, stops: Stops): Promise<Content> {
  const unknown = await unknownWarning(visit, proposal);
  if (!isOpen(visit, proposal)) return unknown;
  return [
    shortfallWarnings(visit, proposal),
    stopWarning(stops, proposal),
    unknown,
    editWarning(proposal),
    keptRequirementsNotice(proposal),
  ];
}
