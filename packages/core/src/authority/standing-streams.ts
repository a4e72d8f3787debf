import { Map as PersistentMap } from 'immutable';
import { hashedId } from '../log/names.ts';
import { isSnapshotTaken, streamOf } from '../log/stream.ts';
import type { AnyStreamKind, SnapshotTaken, Stream, StreamKind } from '../log/stream.ts';
import type { ProposalFacts } from '../operation/proposal.ts';

/** A snapshot has no room to list more. */
const MAX_LISTED_IN_SNAPSHOT = 1000;
/** Roughly the bytes of one entry in memory. */
const ENTRY_SIZE = 300;
const MAX_REMEMBERED_USES = 100;

export const STANDING_LAPSES = [
  'withdrawn',
  'expired',
  'used_up',
  'stopped',
  'authority_lost',
  'redefined',
  'erased',
] as const;

/** Why a standing approval covers nothing more. */
export type StandingLapse = (typeof STANDING_LAPSES)[number];

export interface StandingEntry {
  readonly standingId: string;
  /** What `standingKeyOf` gives for its origin. */
  readonly key: string;
  /** The entry is forgotten then. The standing approval itself may expire sooner. */
  readonly untilMs: number;
  readonly endedAs?: StandingLapse;
}

/** By key. An entry grants nothing: it says which proposal's votes to look at, and whether they were ended. */
export type StandingRegister = PersistentMap<string, readonly StandingEntry[]>;

export type StandingEvent =
  | { readonly type: 'StandingListed'; readonly data: Omit<StandingEntry, 'endedAs'> }
  | {
      readonly type: 'StandingEnded';
      readonly data: Pick<StandingEntry, 'standingId' | 'key'> & {
        readonly cause: StandingLapse;
        readonly by?: string;
      };
    }
  | SnapshotTaken<{ readonly entries: readonly StandingEntry[] }>;

/** The same for all proposals of one agent, context and action. */
export const standingKeyOf = ({ originHash, action }: ProposalFacts): string =>
  hashedId(originHash, 'standing', action);

export const allEntriesIn = (register: StandingRegister): StandingEntry[] => [...register.values()].flat();

export const findEntry = (
  register: StandingRegister,
  { key, standingId }: Pick<StandingEntry, 'key' | 'standingId'>,
): StandingEntry | undefined => register.get(key)?.find((entry) => entry.standingId === standingId);

export const isOpenAt = ({ endedAs, untilMs }: StandingEntry, nowMs: number): boolean =>
  endedAs === undefined && nowMs < untilMs;

const withEntry = (register: StandingRegister, entry: StandingEntry) =>
  register.update(entry.key, [], (entries) => [
    ...entries.filter(({ standingId }) => standingId !== entry.standingId),
    entry,
  ]);

const withoutExpired = (register: StandingRegister, nowMs: number) =>
  allEntriesIn(register)
    .filter(({ untilMs }) => untilMs <= nowMs)
    .reduce((rest, { key }) => {
      const kept = rest.get(key)?.filter(({ untilMs }) => untilMs > nowMs) ?? [];
      return kept.length > 0 ? rest.set(key, kept) : rest.delete(key);
    }, register);

const REGISTER: StreamKind<StandingRegister, StandingEvent> = {
  name: 'standing',
  signers: { StandingListed: ['approval'], StandingEnded: ['approval'], SnapshotTaken: ['approval'] },
  initial: PersistentMap(),
  snapshots: {
    isOne: isSnapshotTaken,
    take(register) {
      const entries = allEntriesIn(register);
      return entries.length > MAX_LISTED_IN_SNAPSHOT
        ? undefined
        : { type: 'SnapshotTaken', data: { entries } };
    },
  },
  sizeOf: (register) => register.reduce((sum, entries) => sum + entries.length * ENTRY_SIZE, 0),
  evolve(register, event) {
    switch (event.type) {
      case 'StandingListed': {
        const { standingId, key, untilMs } = event.data;
        const listed = { ...findEntry(register, event.data), standingId, key, untilMs };
        return withEntry(withoutExpired(register, event.timeMs), listed);
      }
      case 'StandingEnded': {
        const entry = findEntry(register, event.data);
        return entry ? withEntry(register, { ...entry, endedAs: event.data.cause }) : register;
      }
      case 'SnapshotTaken':
        return event.data.entries.reduce(withEntry, REGISTER.initial);
    }
  },
};

/** Only people's acts are recorded here, and its state is only what has not expired. */
export const STANDING = streamOf(REGISTER);

export interface StandingUses {
  readonly count: number;
  /** The proposals that were counted last, oldest first. */
  readonly latest: readonly string[];
}

export type StandingUseEvent =
  | { readonly type: 'StandingUsed'; readonly data: { readonly standingId: string; readonly usedBy: string } }
  | SnapshotTaken<StandingUses>;

export const STANDING_USES: StreamKind<StandingUses, StandingUseEvent> = {
  name: 'standing-uses',
  signers: { StandingUsed: ['executor'], SnapshotTaken: ['executor'] },
  initial: { count: 0, latest: [] },
  snapshots: { isOne: isSnapshotTaken, take: (data) => ({ type: 'SnapshotTaken', data }) },
  sizeOf: ({ latest }) => ENTRY_SIZE + latest.length * 50,
  evolve: ({ count, latest }, event) =>
    event.type === 'SnapshotTaken'
      ? { count: event.data.count, latest: event.data.latest }
      : { count: count + 1, latest: [...latest, event.data.usedBy].slice(-MAX_REMEMBERED_USES) },
};

/** One stream for each standing approval, so that only its own writes contend for it. */
export const standingUsesStream = (standingId: string): Stream<StandingUses, StandingUseEvent> =>
  streamOf(STANDING_USES, hashedId(standingId, 'uses'));

export const STANDING_KINDS: readonly AnyStreamKind[] = [REGISTER, STANDING_USES];
