import type { Action, Configuration, Limit, Situation } from '@countersign/config';
import {
  fitsLimit,
  foldName,
  ledgerSetsOf,
  limitStream,
  ok,
  parseDurationMs,
  reserveShare,
  settleLedger,
} from '@countersign/core';
import type { Denial, Ledger, LedgerBook, Names, Result, ShareRequest } from '@countersign/core';
import { loadProposal } from '@countersign/log';
import { evaluating } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';
import { carryOverFirstReleaseLimits } from './first-release-limits.ts';
import { readLedgerBooks, recordLedgerBooks } from './ledger-books.ts';
import { chargesOf } from './limit-charges.ts';

export { carryOverFirstReleaseLimits, recordLedgerBooks };

/** What one proposal would take from one limit. */
interface Demand {
  readonly configuration: Configuration;
  readonly limit: Limit;
  /** A function, because the ledgers depend on the limit's book, which must first be read from the log. */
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
export function demandsOf(
  names: Names,
  configuration: Configuration,
  action: Action,
  situation: Situation,
): Result<Demand[], Denial> {
  const demands: Demand[] = [];
  const limits = situation.undoes ? [] : configuration.document.limits;
  for (const limit of limits.filter(({ actions }) => actions.includes(action.name))) {
    const sharesIn = evaluating(`limit ${limit.name}`, () => demandOn(names, limit, action, situation));
    if (!sharesIn.ok) return sharesIn;
    demands.push({ configuration, limit, sharesIn: sharesIn.value });
  }
  return ok(demands);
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

async function requestFor(
  context: ServiceContext,
  { limit, inheritedIds, amount }: Share,
  recorded: Ledger,
  proposalId: string,
): Promise<ShareRequest> {
  const own = await settle(context, recorded, limit);
  const inherited = await Promise.all(
    inheritedIds.map(async (id) => settle(context, await context.reader.load(limitStream(id)), limit)),
  );
  return { proposalId, amount, limit, own, inherited };
}

/** The early check, so that nobody is asked to approve what cannot run. It reserves nothing. */
export async function denialOfExceededLimit(
  context: ServiceContext,
  demands: readonly Demand[],
): Promise<Denial | undefined> {
  for (const share of await sharesOf(context, demands, readLedgerBooks)) {
    const recorded = await context.reader.load(limitStream(share.streamId));
    // The proposal is not recorded yet, so no reservation is its own.
    if (!fitsLimit(await requestFor(context, share, recorded, ''))) return exceeded(share.limit);
  }
  return undefined;
}

/**
 * Reserves the proposal's share of each limit, once. No event releases a reservation: the next reservation drops it
 * on seeing that its proposal has ended.
 */
export async function reserveLimits(
  context: ServiceContext,
  proposalId: string,
  demands: readonly Demand[],
): Promise<Denial | undefined> {
  for (const share of await sharesOf(context, demands, recordLedgerBooks)) {
    const gather = async (recorded: Ledger) => {
      if (recorded.reserved.some((reservation) => reservation.proposalId === proposalId)) return undefined;
      // Another executor may have run it already, and then its share is among the spent.
      if ((await loadProposal(context.reader, proposalId))?.proposal.status !== 'approved') return undefined;
      return requestFor(context, share, recorded, proposalId);
    };
    const { decided } = await context.journal.recordWith(limitStream(share.streamId), gather, reserveShare);
    if (!decided.fits) return exceeded(share.limit);
  }
  return undefined;
}
