import {
  policyError,
  variablesFor,
  type Action,
  type Configuration,
  type Limit,
  type Situation,
} from '@countersign/config';
import {
  fitsLedger,
  hashedId,
  type Names,
  limitStream,
  parseDurationMs,
  settleLedger,
  type Denial,
  type Ledger,
} from '@countersign/core';
import { createRenderer, ExpressionError } from '@countersign/expressions';
import { loadProposal, type ServiceContext } from './service.ts';

/** What one proposal would take from one group's share of one limit. */
export interface Demand {
  readonly limit: Limit;
  readonly streamId: string;
  readonly amount: number;
}

function demandsOn(names: Names, limit: Limit, action: Action, situation: Situation): Demand[] {
  const byGroup = new Map<string, number>();
  for (const target of situation.targets ?? []) {
    const render = createRenderer(variablesFor(action, situation, { target }));
    const amount = limit.sum === undefined ? 1 : render.value(limit.sum);
    if (typeof amount !== 'number' || amount < 0)
      throw new ExpressionError('`sum` must give a number, 0 or more.');
    byGroup.set(render.text(limit.per ?? ''), amount);
  }
  return [...byGroup].map(([group, amount]) => ({
    limit,
    amount,
    streamId: hashedId(names.logId, 'limit', limit.name, group),
  }));
}

export function demandsOf(names: Names, { document }: Configuration, action: Action, situation: Situation) {
  const demands: Demand[] = [];
  for (const limit of document.limits.filter(({ actions }) => actions.includes(action.name))) {
    try {
      demands.push(...demandsOn(names, limit, action, situation));
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      return { demands: [], denial: policyError(`limit ${limit.name}`, error) };
    }
  }
  return { demands };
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

/** The early check, so that nobody is asked to approve what cannot run. It reserves nothing. */
export async function findExceededLimit(
  context: ServiceContext,
  demands: readonly Demand[],
): Promise<Denial | undefined> {
  for (const { limit, streamId, amount } of demands) {
    const ledger = await settle(context, await context.reader.load(limitStream(streamId)), limit);
    if (!fitsLedger(ledger, amount, limit.max)) return exceeded(limit);
  }
  return undefined;
}

/** Reserves each share once. Nothing releases one: a later reservation sees that its holder has ended. */
export async function reserveLimits(
  context: ServiceContext,
  proposalId: string,
  demands: readonly Demand[],
): Promise<Denial | undefined> {
  for (const { limit, streamId, amount } of demands) {
    const { refusal } = await context.journal.change(limitStream(streamId), async (recorded) => {
      if (recorded.reserved.some((reservation) => reservation.proposalId === proposalId)) return [];
      // Another executor may have run it already, and then its share is among the spent.
      if ((await loadProposal(context.reader, proposalId))?.proposal.status !== 'approved') return [];
      const ledger = await settle(context, recorded, limit);
      if (!fitsLedger(ledger, amount, limit.max)) return exceeded(limit);
      const payload = { ...ledger, reserved: [...ledger.reserved, { proposalId, amount }] };
      return [{ type: 'LimitReserved' as const, data: { limit: limit.name, proposalId }, payload }];
    });
    if (refusal) return exceeded(limit);
  }
  return undefined;
}
