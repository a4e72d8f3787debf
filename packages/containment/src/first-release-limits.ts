// The first release named a limit's ledgers after the limit, and recorded nothing else of it.
import { variablesFor, type Configuration, type Limit } from '@countersign/config';
import {
  ACTIVATIONS,
  assignBooks,
  booksOfSeenLimits,
  hadNoEffect,
  hashedId,
  InputError,
  LEDGER_BOOKS,
  ledgerSetsOf,
  LIMITS,
  limitStream,
  parseDurationMs,
} from '@countersign/core';
import type {
  ActivationEvent,
  LedgerBook,
  LedgerBooksEvent,
  LimitEvent,
  Proposal,
  SeenLimit,
  SignedEvent,
} from '@countersign/core';
import { createRenderer, ExpressionError } from '@countersign/expressions';
import { allEventsIn, loadProposal, type LogReader } from '@countersign/log';
import { limitTermsOf } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';

/** One proposal's share of one ledger. */
interface Spending {
  readonly limitName: string;
  readonly stream: string;
  /** The configuration that was active last had this limit. */
  readonly isOfLastConfiguration: boolean;
  readonly actionName: string;
  readonly proposal: Proposal;
}

const countsSince = ({ status, updatedAtMs }: Proposal, sinceMs: number) =>
  status === 'executed' ? updatedAtMs >= sinceMs : !hadNoEffect(status);

async function* spendingSince(reader: LogReader, sinceMs: number): AsyncGenerator<Spending> {
  const reservations = new Map<unknown, { event: SignedEvent; activations: number }[]>();
  let activations = 0;
  for await (const event of allEventsIn(reader.store)) {
    const { type, data, timeMs } = event;
    if (type === 'ConfigurationActivated') activations++;
    if (type === 'ExecutionSucceeded' && timeMs < sinceMs) reservations.delete(data.proposalId);
    if (type === 'LimitReserved')
      reservations.set(data.proposalId, [
        ...(reservations.get(data.proposalId) ?? []),
        { event, activations },
      ]);
  }
  for (const [proposalId, made] of reservations) {
    const proposal = (await loadProposal(reader, proposalId as string))?.proposal;
    const actionName = proposal?.facts.action;
    if (!proposal || !actionName || !countsSince(proposal, sinceMs)) continue;
    yield* made.map(({ event, activations: then }) => ({
      limitName: (event.data as Omit<LimitEvent['data'], 'budget'>).limit,
      stream: event.stream,
      isOfLastConfiguration: then === activations,
      actionName,
      proposal,
    }));
  }
}

/** Each limit with spending that may still count, and its latest spending on each action. */
async function findSeenLimits(reader: LogReader, sinceMs: number) {
  const found = new Map<string, { latest: Map<string, Spending>; tookOnlyOnes: boolean }>();
  for await (const spending of spendingSince(reader, sinceMs)) {
    const { limitName, stream } = spending;
    const limit = found.get(limitName) ?? { latest: new Map<string, Spending>(), tookOnlyOnes: true };
    found.set(limitName, limit);
    limit.latest.set(spending.actionName, spending);
    const { reserved } = await reader.load({ kind: LIMITS, name: stream });
    limit.tookOnlyOnes &&= reserved.every(({ amount }) => amount === 1);
  }
  return [...found].map(([name, { latest, tookOnlyOnes }]): SeenLimit & { latest: Spending[] } => ({
    name,
    actions: [...latest.keys()].sort(),
    lastActions: [...latest].flatMap(([action, last]) => (last.isOfLastConfiguration ? action : [])),
    tookOnlyOnes,
    latest: [...latest.values()],
  }));
}

/** Whether the limit would look for this spending in another ledger than the one that holds it. */
function usesAnotherLedger(
  logId: string,
  { actions }: Configuration,
  limit: Limit,
  spending: Spending,
): boolean {
  const { limitName, stream, proposal } = spending;
  const [action, review] = [actions.get(spending.actionName), proposal.details?.review];
  if (!action || !review?.targets) return false;
  try {
    return !review.targets.some((target) => {
      const group = createRenderer(variablesFor(action, review, { target })).text(limit.per ?? '');
      return limitStream(hashedId(logId, 'limit', limitName, group)).name === stream;
    });
  } catch (error) {
    if (error instanceof ExpressionError) return true;
    throw error;
  }
}

/**
 * Throws if every limit that inherits this spending would look for it in another group's ledger. Only an edit of
 * `per` can cause that.
 */
function requireSpendingReachable(
  { reader, world }: Pick<ServiceContext, 'reader' | 'world'>,
  next: Configuration,
  books: readonly LedgerBook[],
  spending: Spending,
): void {
  const { limitName, proposal, isOfLastConfiguration } = spending;
  const heirs = next.document.limits.filter(
    ({ name, actions, window }) =>
      actions.includes(spending.actionName) &&
      countsSince(proposal, world.nowMs() - parseDurationMs(window)) &&
      books.some(
        (book) =>
          book.isInUse && book.terms.name === name && ledgerSetsOf(book).some(({ id }) => id === limitName),
      ),
  );
  const [heir] = heirs;
  if (!isOfLastConfiguration || !heir) return;
  if (!heirs.every((limit) => usesAnotherLedger(reader.keyring.logId, next, limit, spending))) return;
  throw new InputError(
    `The limit ${limitName} was part-spent under the last release, and ${heir.name} would not find that spending, because its \`per\` names the groups differently. Start or activate once with the limits as they were, and edit them afterwards.`,
  );
}

/** Before this release activates its first configuration, gives each limit the ledgers of the first release. */
export async function carryOverFirstReleaseLimits(
  context: Pick<ServiceContext, 'reader' | 'journal' | 'world'>,
  next: Configuration,
): Promise<void> {
  const { reader, journal, world } = context;
  const last = (await reader.latest(ACTIVATIONS, 1))[0]?.data as ActivationEvent['data'] | undefined;
  // The first release's activations list no names.
  if (!last || last.names) return;
  const limits = limitTermsOf(next);
  const longestMs = Math.max(0, ...limits.map(({ window }) => parseDurationMs(window)));
  const seen = await findSeenLimits(reader, world.nowMs() - longestMs);
  if (seen.length === 0) return;
  const books = assignBooks(booksOfSeenLimits(seen, limits), limits, (action) => next.actions.has(action));
  for (const spending of seen.flatMap(({ latest }) => latest))
    requireSpendingReachable(context, next, books, spending);
  await journal.record(LEDGER_BOOKS, (recorded): LedgerBooksEvent[] =>
    recorded.length > 0
      ? []
      : [{ type: 'LedgersAssigned', data: { configurationHash: next.hash }, payload: { books } }],
  );
}
