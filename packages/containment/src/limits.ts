import type { Action, Configuration, Limit, Situation } from '@countersign/config';
import {
  fitsLedger,
  foldName,
  joinLedgers,
  ledgerSetsOf,
  limitStream,
  parseDurationMs,
  settleLedger,
} from '@countersign/core';
import type { Denial, Ledger, LedgerBook, Names } from '@countersign/core';
import { ExpressionError } from '@countersign/expressions';
import { loadProposal } from '@countersign/log';
import { policyError } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';
import { carryOverFirstReleaseLimits } from './first-release-limits.ts';
import { readLedgerBooks, recordLedgerBooks } from './ledger-books.ts';
import { chargesOf } from './limit-charges.ts';

export { carryOverFirstReleaseLimits, recordLedgerBooks };

/** What one proposal would take from one limit. */
export interface Demand {
  readonly configuration: Configuration;
  readonly limit: Limit;
  /** Which ledgers it comes from depends on the limit's book, and that is in the log. */
  sharesIn(book: LedgerBook): Share[];
}

/** What one proposal would take from one group's ledger. */
interface Share {
  readonly limit: Limit;
  readonly streamId: string;
  /** Ledgers of the same group that count too, and that nothing writes any more. */
  readonly inheritedIds: readonly string[];
  readonly amount: number;
}

function demandOn(names: Names, limit: Limit, action: Action, situation: Situation): Demand['sharesIn'] {
  const charges = chargesOf(limit, action, situation);
  return (book) =>
    charges.map(({ amount, groupUnder }) => {
      const streamId = names.id('limit', book.id, foldName(groupUnder(book.groupTemplate)));
      const ids = ledgerSetsOf(book).flatMap(({ id, groupTemplate }) => {
        const group = groupUnder(groupTemplate);
        return [names.id('limit', id, foldName(group)), names.formerId('limit', id, group) ?? []].flat();
      });
      return { limit, amount, streamId, inheritedIds: [...new Set(ids)].filter((id) => id !== streamId) };
    });
}

/** An operator asks for an undo, so it neither needs nor uses the budget that the agent may have spent. */
export function demandsOf(names: Names, configuration: Configuration, action: Action, situation: Situation) {
  const demands: Demand[] = [];
  const limits = situation.undoes ? [] : configuration.document.limits;
  for (const limit of limits.filter(({ actions }) => actions.includes(action.name))) {
    try {
      demands.push({ configuration, limit, sharesIn: demandOn(names, limit, action, situation) });
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      return { demands: [], denial: policyError(`limit ${limit.name}`, error) };
    }
  }
  return { demands };
}

async function sharesOf(
  context: ServiceContext,
  demands: readonly Demand[],
  findBooks: typeof readLedgerBooks,
): Promise<Share[]> {
  if (!demands[0]) return [];
  const books = await findBooks(context, demands[0].configuration);
  return demands.flatMap((demand) => {
    const book = books.find(({ isInUse, terms }) => isInUse && terms.name === demand.limit.name);
    if (!book) throw new Error(`The limit ${demand.limit.name} was given no ledger.`);
    return demand.sharesIn(book);
  });
}

/** It does not say how much is used, since other agents and customers may share the limit. */
const exceeded = ({ name, max, window }: Limit): Denial => ({
  code: 'limit_exceeded',
  message: `This would pass the limit ${name}, which allows ${max} in ${window}.`,
});

async function settle({ reader, world }: ServiceContext, ledger: Ledger, { window }: Limit): Promise<Ledger> {
  const found = await Promise.all(ledger.reserved.map(({ proposalId }) => loadProposal(reader, proposalId)));
  const holders = found.flatMap((entry) => entry?.proposal ?? []);
  return settleLedger(ledger, holders, parseDurationMs(window), world.nowMs());
}

/** Whether a share fits beside what its own ledger, which is settled, and those that it inherits hold. */
async function fits(context: ServiceContext, share: Share, own: Ledger, proposalId?: string) {
  const { limit, inheritedIds, amount } = share;
  const inherited = await Promise.all(
    inheritedIds.map(async (id) => settle(context, await context.reader.load(limitStream(id)), limit)),
  );
  return fitsLedger(joinLedgers([own, ...inherited], proposalId), amount, limit.max);
}

/** The early check, so that nobody is asked to approve what cannot run. It reserves nothing. */
export async function findExceededLimit(
  context: ServiceContext,
  demands: readonly Demand[],
): Promise<Denial | undefined> {
  for (const share of await sharesOf(context, demands, readLedgerBooks)) {
    const { limit, streamId } = share;
    const ledger = await settle(context, await context.reader.load(limitStream(streamId)), limit);
    if (!(await fits(context, share, ledger))) return exceeded(limit);
  }
  return undefined;
}

/** Reserves each share once. Nothing releases one: a later reservation sees that its holder has ended. */
export async function reserveLimits(
  context: ServiceContext,
  proposalId: string,
  demands: readonly Demand[],
): Promise<Denial | undefined> {
  for (const share of await sharesOf(context, demands, recordLedgerBooks)) {
    const { limit, streamId, amount } = share;
    const { refusal } = await context.journal.change(limitStream(streamId), async (recorded) => {
      if (recorded.reserved.some((reservation) => reservation.proposalId === proposalId)) return [];
      // Another executor may have run it already, and then its share is among the spent.
      if ((await loadProposal(context.reader, proposalId))?.proposal.status !== 'approved') return [];
      const ledger = await settle(context, recorded, limit);
      if (!(await fits(context, share, ledger, proposalId))) return exceeded(limit);
      const payload = { ...ledger, reserved: [...ledger.reserved, { proposalId, amount }] };
      return [{ type: 'LimitReserved' as const, data: { limit: limit.name, proposalId }, payload }];
    });
    if (refusal) return exceeded(limit);
  }
  return undefined;
}
