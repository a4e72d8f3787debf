import {
  isSnapshotTaken,
  streamOf,
  type AnyStreamKind,
  type SnapshotTaken,
  type StreamKind,
} from '../log/stream.ts';
import type { Write } from './stop-scope.ts';

export const DRILL_TRIGGER = 'drill';

/** The one write that a drill's stop covers. No configured action can have this name. */
export const DRILL_WRITE = {
  agent: null,
  handoffs: [],
  action: '(drill)',
  connection: null,
  targets: [],
} satisfies Write;

interface DrillAnswer {
  readonly stopId: string;
  readonly barred: boolean;
}

/** The executors that a drill should hear from, each with its latest answer. */
export type Roster = ReadonlyMap<string, DrillAnswer | undefined>;

export type RosterEvent =
  | { readonly type: 'ExecutorJoined' | 'ExecutorLeft'; readonly data: { readonly executor: string } }
  | { readonly type: 'DrillAnswered'; readonly data: DrillAnswer & { readonly executor: string } }
  | SnapshotTaken<{
      readonly executors: readonly { readonly name: string; readonly answer?: DrillAnswer }[];
    }>;

const KIND: StreamKind<Roster, RosterEvent> = {
  name: 'executors',
  // A killed executor cannot record that it left, so the approval service does that when a drill gets no answer from
  // it.
  signers: {
    ExecutorJoined: ['executor'],
    ExecutorLeft: ['executor', 'approval'],
    DrillAnswered: ['executor'],
    SnapshotTaken: ['executor'],
  },
  initial: new Map(),
  snapshots: {
    isOne: isSnapshotTaken,
    take: (roster) => ({
      type: 'SnapshotTaken',
      data: { executors: [...roster].map(([name, answer]) => ({ name, ...(answer && { answer }) })) },
    }),
  },
  evolve(roster, event) {
    if (event.type === 'SnapshotTaken')
      return new Map(event.data.executors.map(({ name, answer }) => [name, answer]));
    const next = new Map(roster);
    if (event.type === 'ExecutorLeft') next.delete(event.data.executor);
    else next.set(event.data.executor, event.type === 'DrillAnswered' ? event.data : undefined);
    return next;
  },
};

export const ROSTER = streamOf(KIND);

export const DRILL_KINDS: readonly AnyStreamKind[] = [KIND];
