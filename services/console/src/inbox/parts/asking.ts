import { rolesOf } from '@countersign/config';
import type { Voter } from '@countersign/core';
import type { ProposalFilter } from '@countersign/search';
import type { Visit } from '../page.ts';
import { isHeldBack } from '../review/obstacle.ts';
import { list } from './listing.ts';

/** Any beyond these stay in the visitor's queue, where their rows say why they take no vote. */
const MAX_HELD_BACK = 200;

/** With this filter, the index finds what waits for the visitor's vote and would take it now. */
export async function askingVisitor(visit: Visit): Promise<ProposalFilter> {
  const { context, principal, configuration, tokens } = visit;
  const asking = {
    ...principal.voter,
    tokens,
    rolesOf: (voter: Voter) => rolesOf(configuration.document, voter),
  };
  const suspects = { statuses: ['pending'], besideUnknown: true } as const;
  // Every page asks this, and a count neither waits for the index nor fails with it.
  if ((await context.search.count(suspects)) === 0) return { asking };
  const { items } = await list(visit, { ...suspects, limit: MAX_HELD_BACK }, async (proposal) =>
    (await isHeldBack(visit, proposal)) ? proposal.id : undefined,
  );
  return { asking, exceptIds: items };
}
