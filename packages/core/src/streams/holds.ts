import { isFinal, type Status } from '../operation/proposal.ts';
import { streamOf, type Stream, type StreamKind } from '../stream.ts';

export interface Holder {
  readonly proposalId: string;
  readonly conditional: boolean;
}

/** The latest holder comes last. Any before it were still `unknown` when it took the target. */
export type Holders = readonly Holder[];

export interface HoldEvent {
  readonly type: 'TargetTaken';
  readonly data: { readonly holders: Holders };
}

export const HOLDS: StreamKind<Holders, HoldEvent> = {
  name: 'target',
  // A restore takes targets for the writes that it puts in doubt.
  signers: { TargetTaken: ['executor', 'admin'] },
  initial: [],
  lastEventSuffices: true,
  evolve: (_, event) => event.data.holders,
};

export const holdStream = (targetKey: string): Stream<Holders, HoldEvent> => streamOf(HOLDS, targetKey);

export type Take =
  | { readonly outcome: 'taken'; readonly events: readonly HoldEvent[] }
  | { readonly outcome: 'busy' | 'unresolved'; readonly holder: string };

/** A target is free once its holder has ended. No lease frees it, since the write may still arrive. */
export function takeTarget(holders: readonly (Holder & { readonly status: Status })[], taker: Holder): Take {
  if (holders.at(-1)?.proposalId === taker.proposalId) return { outcome: 'taken', events: [] };
  const open = holders.filter(
    ({ proposalId, status }) => !isFinal(status) && proposalId !== taker.proposalId,
  );
  for (const { proposalId, status, conditional } of open) {
    if (status !== 'unknown') return { outcome: 'busy', holder: proposalId };
    if (!conditional || !taker.conditional) return { outcome: 'unresolved', holder: proposalId };
  }
  const kept = open.map(({ proposalId, conditional }) => ({ proposalId, conditional }));
  return { outcome: 'taken', events: [{ type: 'TargetTaken', data: { holders: [...kept, taker] } }] };
}

/** A write that may have run since a backup holds its target, whoever else does. */
export function holdInDoubt(holders: Holders, proposalId: string): HoldEvent[] {
  if (holders.some((holder) => holder.proposalId === proposalId)) return [];
  return [{ type: 'TargetTaken', data: { holders: [...holders, { proposalId, conditional: false }] } }];
}
