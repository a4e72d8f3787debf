import { isBudget, requirementOfBudget } from '@countersign/config';
import type { Action, Configuration, Limit, Situation } from '@countersign/config';
import { foldName, ledgerSetsOf, ok, roundOf } from '@countersign/core';
import type { Denial, LedgerBook, Names, Proposal, Requirement, Result } from '@countersign/core';
import { chargesOf, evaluating, limitExceeded } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';
import { carryOverFirstReleaseLimits } from './first-release-limits.ts';
import { readLedgerBooks, recordLedgerBooks } from './ledger-books.ts';
import { hasRoomFor, reserve, type Account } from './reservations.ts';

export { carryOverFirstReleaseLimits, recordLedgerBooks };

/** What one proposal would take from one limit. */
export interface Demand {
  readonly configuration: Configuration;
  readonly limit: Limit;
  /** A function, because the ledgers depend on the limit's book, which must first be read from the log. */
  sharesIn(book: LedgerBook): Share[];
}

/** What one proposal would take from one group's ledger. */
interface Share extends Account {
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

/** What the limits make of a proposal: one of them denies it, or these budgets have no room for it. */
export interface LimitFindings {
  readonly denial?: Denial;
  readonly overBudget: readonly Requirement[];
}

const askedBy = (budgets: readonly Limit[]) => [...new Set(budgets)].map(requirementOfBudget);

/**
 * The early check, so that nobody is asked to approve what cannot run, and all who must approve are asked at once. It
 * reserves nothing. `before` is what the earlier steps of the same plan will have taken by then.
 */
export async function checkLimits(
  context: ServiceContext,
  demands: readonly Demand[],
  before: readonly Demand[] = [],
): Promise<LimitFindings> {
  const earlier = demands.length > 0 ? await sharesOf(context, before, readLedgerBooks) : [];
  const passed: Limit[] = [];
  for (const { amount, ...account } of await sharesOf(context, demands, readLedgerBooks)) {
    const total = earlier
      .filter(({ streamId }) => streamId === account.streamId)
      .reduce((sum, share) => sum + share.amount, amount);
    if (await hasRoomFor(context, account, total)) continue;
    if (!isBudget(account.limit)) return { denial: limitExceeded(account.limit), overBudget: [] };
    passed.push(account.limit);
  }
  return { overBudget: askedBy(passed) };
}

/**
 * Reserves the proposal's share of each limit, once. No event releases a reservation: a later reservation drops it
 * on seeing that its proposal has ended, or has gone back to people. A write that `mayPass` a budget is still counted.
 */
export async function reserveLimits(
  context: ServiceContext,
  proposal: Proposal,
  demands: readonly Demand[],
  mayPass: (budget: Limit) => Promise<boolean>,
): Promise<LimitFindings> {
  const shares = await sharesOf(context, demands, recordLedgerBooks);
  const take = ({ amount, ...account }: Share) =>
    reserve(context, account, { proposalId: proposal.id, round: roundOf(proposal), amount });
  // Budgets come first. Otherwise writes that are about to go back to people could fill a hard limit for a moment, and
  // get others denied.
  const passed: Limit[] = [];
  for (const share of shares.filter(({ limit }) => isBudget(limit))) {
    const limit = (await mayPass(share.limit)) ? { ...share.limit, max: Infinity } : share.limit;
    if (!(await take({ ...share, limit, budget: requirementOfBudget(share.limit) })))
      passed.push(share.limit);
  }
  if (passed.length > 0) return { overBudget: askedBy(passed) };
  for (const share of shares.filter(({ limit }) => !isBudget(limit)))
    if (!(await take(share))) return { denial: limitExceeded(share.limit), overBudget: [] };
  return { overBudget: [] };
}
