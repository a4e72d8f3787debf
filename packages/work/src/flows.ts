import type { Effect } from '@countersign/core';

/** Reads are kept apart from writes, so an agent can still look at a target that is slow to write to. */
export const backlogName = (agent: string, effect: Effect | null): string =>
  `${effect === 'read' ? 'reads' : 'writes'} of ${agent}`;

interface Origin {
  readonly agent: string;
  readonly effect: Effect | null;
  readonly connection: string | null;
}

/** Work waits only behind its own flow: the reads, or the writes, of one agent on one connection. */
export const flowOf = ({ agent, effect, connection }: Origin): string =>
  `${backlogName(agent, effect)} on ${connection ?? 'no connection'}`;
