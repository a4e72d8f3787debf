import type { Configuration } from '@countersign/config';
import { assignBooks, LEDGER_BOOKS, sameJson } from '@countersign/core';
import type { LedgerBook, LedgerBooksEvent } from '@countersign/core';
import { limitTermsOf } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';

const assigned = new WeakMap<readonly LedgerBook[], { hash: string; books: readonly LedgerBook[] }>();

/**
 * The books under this configuration: `recorded` itself if they need no change. The answer is cached, since every
 * limited proposal needs it.
 */
function booksUnder(configuration: Configuration, recorded: readonly LedgerBook[]): readonly LedgerBook[] {
  const known = assigned.get(recorded);
  if (known?.hash === configuration.hash) return known.books;
  const next = assignBooks(recorded, limitTermsOf(configuration), (action) =>
    configuration.actions.has(action),
  );
  const books = sameJson(next, recorded) ? recorded : next;
  assigned.set(recorded, { hash: configuration.hash, books });
  return books;
}

/** The books of a configuration's limits, whether or not they have been recorded yet. */
export const readLedgerBooks = async ({ reader }: ServiceContext, configuration: Configuration) =>
  booksUnder(configuration, await reader.load(LEDGER_BOOKS));

/** Records which book each limit has, so that the next edit is compared with this configuration. */
export async function recordLedgerBooks(context: ServiceContext, configuration: Configuration) {
  const state = await context.journal.record(LEDGER_BOOKS, (recorded): LedgerBooksEvent[] => {
    const books = booksUnder(configuration, recorded);
    const data = { configurationHash: configuration.hash };
    return books === recorded ? [] : [{ type: 'LedgersAssigned', data, payload: { books } }];
  });
  return state;
}
