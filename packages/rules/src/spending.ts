// Limits for a simulation or a case. They keep ledgers as an executor does, but in any map instead of the log.
import { isBudget, requirementOfBudget } from '@countersign/config';
import type { Action, Configuration, Limit, Situation } from '@countersign/config';
import {
  allOk,
  fail,
  fitsLedger,
  foldName,
  LIMITS,
  ok,
  parseDurationMs,
  sameJson,
  STALE,
  settleLedger,
} from '@countersign/core';
import type { Denial, JsonObject, Ledger, Requirement, Result, Status } from '@countersign/core';
import { evaluating } from './denials.ts';
import { chargesOf } from './limit-charges.ts';

/** It does not say how much is used, since other agents and customers may share the limit. */
export const limitExceeded = ({ name, max, window }: Limit): Denial => ({
  code: 'limit_exceeded',
  message: `This would pass the limit ${name}, which allows ${max} in ${window}.`,
});

/** What a call takes from one group of a limit. */
export interface Share {
  readonly limitName: string;
  readonly group: string;
  readonly amount: number;
}

/** An operator asks for an undo, so no limit counts it. */
export function sharesOf(
  { document }: Configuration,
  action: Action,
  call: Situation,
): Result<Share[], Denial> {
  const limits = call.undoes ? [] : document.limits.filter(({ actions }) => actions.includes(action.name));
  const shares = allOk(
    limits.map((limit) =>
      evaluating(`limit ${limit.name}`, () =>
        chargesOf(limit, action, call).map(({ amount, groupUnder }) => ({
          limitName: limit.name,
          group: foldName(groupUnder(limit.per ?? '')),
          amount,
        })),
      ),
    ),
  );
  return shares.ok ? ok(shares.value.flat()) : shares;
}

/**
 * Limits count the state that was shown. Loading refuses a limit that plainly reads a field in `recheck`, but cannot see
 * every way to reach one. So a write is stale if its limits would count anything else in the state at the write.
 */
export function denialOfMovedShares(
  configuration: Configuration,
  action: Action,
  shown: Situation,
  observed: JsonObject,
): Denial | undefined {
  const before = sharesOf(configuration, action, shown);
  const after = sharesOf(configuration, action, { ...shown, observed });
  if (!before.ok) return before.reason;
  const plain = (shares: readonly Share[]) => shares.map((share) => [keyOf(share), share.amount]);
  if (after.ok && sameJson(plain(before.value), plain(after.value))) return undefined;
  return {
    code: STALE.code,
    message: STALE.message,
    detail: 'A limit depends on a field in `recheck`, and that field has moved.',
  };
}

interface Ledgers {
  get(key: string): Ledger | undefined;
  set(key: string, ledger: Ledger): unknown;
}

const keyOf = ({ limitName, group }: Share) => JSON.stringify([limitName, group]);

export class Spending {
  constructor(
    private readonly configuration: Configuration,
    private readonly ledgers: Ledgers = new Map(),
  ) {}

  private accountOf(share: Share) {
    const limit = this.configuration.document.limits.find(({ name }) => name === share.limitName) as Limit;
    const ledger = this.ledgers.get(keyOf(share)) ?? LIMITS.initial;
    return { limit, ledger, windowMs: parseDurationMs(limit.window) };
  }

  /** A copy to count in, which leaves this one as it is. */
  draft(): Spending {
    const changed = new Map<string, Ledger>();
    return new Spending(this.configuration, {
      get: (key) => changed.get(key) ?? this.ledgers.get(key),
      set: (key, ledger) => changed.set(key, ledger),
    });
  }

  /** What the budgets that have no room for these shares ask, or the denial of a limit that has none. */
  check(shares: readonly Share[], nowMs: number): Result<Requirement[], Denial> {
    const passed = new Set<Limit>();
    for (const share of shares) {
      const { limit, ledger, windowMs } = this.accountOf(share);
      if (fitsLedger(settleLedger(ledger, [], windowMs, nowMs), share.amount, limit.max)) continue;
      if (!isBudget(limit)) return fail(limitExceeded(limit));
      passed.add(limit);
    }
    return ok([...passed].map(requirementOfBudget));
  }

  /** Counts a write with this status. Its shares are held while it is open, and then spent or given back. */
  count(shares: readonly Share[], write: { id: string; status: Status; updatedAtMs: number }): void {
    for (const share of shares) {
      const { ledger, windowMs } = this.accountOf(share);
      const others = ledger.reserved.filter(({ proposalId }) => proposalId !== write.id);
      const own = write.status === 'pending' ? [] : [{ proposalId: write.id, amount: share.amount }];
      const held = { spent: ledger.spent, reserved: [...others, ...own] };
      this.ledgers.set(keyOf(share), settleLedger(held, [write], windowMs, write.updatedAtMs));
    }
  }
}
