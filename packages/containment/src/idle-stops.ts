import { suggest, type Configuration } from '@countersign/config';
import {
  findUnmatchedField,
  isFinal,
  STARTED_STATUSES,
  stopCovers,
  WAITING_STATUSES,
  writeOf,
} from '@countersign/core';
import type { UnmatchedField, Proposal, StopScope, Write } from '@countersign/core';
import { writersOf } from '@countersign/rules';
import { loadListed, pagesOf } from '@countersign/search';
import type { SearchingContext } from './context.ts';
import { filterFor } from './scope-filter.ts';

const MAX_LISTED_PATTERNS = 20;
const FIELDS = ['agent', 'action', 'connection', 'target'] as const;

function describeUnmatchedField(scope: StopScope, { field, choices }: UnmatchedField): string {
  const given = FIELDS.slice(0, FIELDS.indexOf(field) + 1).flatMap((name) =>
    scope[name] === undefined ? [] : `the ${name} ${JSON.stringify(scope[name])}`,
  );
  const cause = `no write can have ${given.join(' and ')}.`;
  if (choices.length === 0) return cause;
  if (field !== 'target') return `${cause} ${suggest(scope[field] ?? '', choices)}`;
  const listed = [
    ...choices.slice(0, MAX_LISTED_PATTERNS),
    ...(choices.length > MAX_LISTED_PATTERNS ? ['…'] : []),
  ];
  return `${cause} Targets look like: ${listed.join(', ')} (* stops at a slash, and ** does not).`;
}

/** Says why no write that the configuration allows could meet the scope, and which names one could. */
export function describeIdleness(scope: StopScope, configuration: Configuration): string | undefined {
  const unmatched = findUnmatchedField(scope, writersOf(configuration));
  return unmatched && describeUnmatchedField(scope, unmatched);
}

/** The write that a proposal may still lead to: its own while it is open, and its undo once it is done. */
function writeToComeOf(proposal: Proposal, { actions }: Configuration): Write | undefined {
  if (!isFinal(proposal.status)) return proposal.facts.effect === 'read' ? undefined : writeOf(proposal);
  const undo = actions.get(proposal.details?.review.recovery?.undoAction ?? '');
  return (
    undo && {
      ...writeOf(proposal),
      agent: null,
      handoffs: [],
      action: undo.name,
      connection: undo.connection,
    }
  );
}

/** Whether the scope covers something that an earlier configuration allowed, and that may yet be written. */
export async function coversEarlierWork(
  context: SearchingContext,
  configuration: Configuration,
  scope: StopScope,
): Promise<boolean> {
  const { agent, target } = scope;
  const open = { statuses: [...WAITING_STATUSES, ...STARTED_STATUSES] as const, ...filterFor(scope) };
  // An undo keeps the scope that its write had, which no agent need have now.
  const done =
    agent === undefined && target !== undefined ? [{ statuses: ['executed'] as const, target }] : [];
  for (const filter of [open, ...done]) {
    for await (const ids of pagesOf(context.search, { ...filter, exceptEffect: 'read' })) {
      const { items: areCovered } = await loadListed(context, ids, ({ proposal }) =>
        [writeToComeOf(proposal, configuration) ?? []].flat().some((write) => stopCovers(scope, write)),
      );
      if (areCovered.includes(true)) return true;
    }
  }
  return false;
}
