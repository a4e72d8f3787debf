import {
  inputsOf,
  policyError,
  variablesFor,
  type Action,
  type Configuration,
  type Limit,
  type Situation,
} from '@countersign/config';
import {
  fitsLedger,
  foldName,
  isBlank,
  limitStream,
  parseDurationMs,
  settleLedger,
  type Denial,
  type Ledger,
  type LedgerBook,
  type Names,
} from '@countersign/core';
import { createRenderer, ExpressionError, type Renderer } from '@countersign/expressions';
import { readLedgerBooks, recordLedgerBooks } from './ledger-books.ts';
import { loadProposal, type ServiceContext } from './service.ts';

export { recordLedgerBooks };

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
  readonly formerId: string | undefined;
  readonly amount: number;
}

function amountOf({ sum }: Limit, render: Renderer): number {
  const amount = sum === undefined ? 1 : render.value(sum);
  if (typeof amount !== 'number' || amount < 0)
    throw new ExpressionError('`sum` must give a number, 0 or more.');
  return amount;
}

/** A `sum` that uses `target` adds up over a group's targets. Any other is the same for all, and counts once. */
function groupsOf(limit: Limit, per: string, action: Action, situation: Situation) {
  const addsUp = limit.sum !== undefined && inputsOf(action, limit.sum).includes('target');
  const groups = new Map<string, { text: string; amount: number }>();
  for (const target of situation.targets ?? []) {
    const render = createRenderer(variablesFor(action, situation, { target }));
    const text = render.text(per);
    // Another spelling of one name must not open another budget.
    const group = foldName(text);
    groups.set(group, {
      text,
      amount: amountOf(limit, render) + (addsUp ? (groups.get(group)?.amount ?? 0) : 0),
    });
  }
  return groups;
}

function demandOn(names: Names, limit: Limit, action: Action, situation: Situation): Demand['sharesIn'] {
  const { per = '' } = limit;
  const asWritten = groupsOf(limit, per, action, situation);
  return ({ id, groupTemplate }) => {
    const groups = groupTemplate === per ? asWritten : groupsOf(limit, groupTemplate, action, situation);
    return [...groups].map(([group, { text, amount }]) => ({
      limit,
      amount,
      streamId: names.id('limit', id, group),
      formerId: names.formerId('limit', id, text),
    }));
  };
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

/** A ledger starts from what the log's unkeyed past holds for it. */
async function carryOn({ reader }: ServiceContext, recorded: Ledger, { formerId }: Share) {
  return isBlank(recorded) && formerId !== undefined ? reader.load(limitStream(formerId)) : recorded;
}

async function settle({ reader, world }: ServiceContext, ledger: Ledger, { window }: Limit): Promise<Ledger> {
  const found = await Promise.all(ledger.reserved.map(({ proposalId }) => loadProposal(reader, proposalId)));
  const holders = found.flatMap((entry) => entry?.proposal ?? []);
  return settleLedger(ledger, holders, parseDurationMs(window), world.nowMs());
}

/** The early check, so that nobody is asked to approve what cannot run. It reserves nothing. */
export async function findExceededLimit(
  context: ServiceContext,
  demands: readonly Demand[],
): Promise<Denial | undefined> {
  for (const share of await sharesOf(context, demands, readLedgerBooks)) {
    const { limit, streamId, amount } = share;
    const ledger = await carryOn(context, await context.reader.load(limitStream(streamId)), share);
    if (!fitsLedger(await settle(context, ledger, limit), amount, limit.max)) return exceeded(limit);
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
      const unsettled = await carryOn(context, recorded, share);
      if (unsettled.reserved.some((reservation) => reservation.proposalId === proposalId)) return [];
      // Another executor may have run it already, and then its share is among the spent.
      if ((await loadProposal(context.reader, proposalId))?.proposal.status !== 'approved') return [];
      const ledger = await settle(context, unsettled, limit);
      if (!fitsLedger(ledger, amount, limit.max)) return exceeded(limit);
      const payload = { ...ledger, reserved: [...ledger.reserved, { proposalId, amount }] };
      return [{ type: 'LimitReserved' as const, data: { limit: limit.name, proposalId }, payload }];
    });
    if (refusal) return exceeded(limit);
  }
  return undefined;
}
