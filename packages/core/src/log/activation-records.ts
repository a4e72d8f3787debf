// What is kept about an activation, apart from the stream that every request loads.
import type { Block } from '../comparison/text.ts';
import type { Activator } from './activations.ts';
import { streamOf, type AnyStreamKind, type Stream, type StreamKind } from './stream.ts';

export const MAX_ACTIVATION_REASON_LENGTH = 2000;

/** One entry of a configuration, such as `policy.refunds`, as JSON text without its secrets. */
export type ConfigurationPart = readonly [path: string, json: string];

export interface PartChange {
  readonly path: string;
  readonly kind: 'added' | 'removed' | 'changed';
  /** The lines that changed, in groups, with a few unchanged ones around each. Null if there was no room for them. */
  readonly hunks: readonly (readonly Block[])[] | null;
}

export interface ConfigurationCompared {
  readonly type: 'ConfigurationCompared';
  readonly data: Record<string, never>;
  readonly payload: { readonly changes: readonly PartChange[] };
}

export interface ConfigurationKept {
  readonly type: 'ConfigurationKept';
  readonly data: Record<string, never>;
  readonly payload: { readonly parts: readonly ConfigurationPart[] };
}

export type ConfigurationTextEvent = ConfigurationCompared | ConfigurationKept;

/** The comparison is its first event, and the text follows in pieces. They are read one at a time, and never folded. */
const TEXTS: StreamKind<null, ConfigurationTextEvent> = {
  name: 'configuration-text',
  signers: { ConfigurationCompared: ['admin'], ConfigurationKept: ['admin'] },
  initial: null,
  lastEventSuffices: true,
  sizeOf: () => 0,
  evolve: () => null,
};

export const configurationTextStream = (recordId: string): Stream<null, ConfigurationTextEvent> =>
  streamOf(TEXTS, recordId);

/** What the configuration was compared with. `unkept` is one whose text the log does not have. */
export type Baseline = 'previous' | 'unkept' | 'none';

interface Decided {
  readonly decision: 'allow' | 'ask' | 'deny';
  readonly code?: string;
  readonly asks?: readonly string[];
  readonly rules?: readonly string[];
}

/** It holds only ids and configured names, so erasing a proposal leaves nothing of it here. */
export interface Impact {
  /** The times of the first and last event that were looked at. Null if there was none. */
  readonly period: { readonly sinceMs: number; readonly untilMs: number } | null;
  readonly isWholeLog: boolean;
  readonly unchanged: number;
  readonly changed: number;
  readonly unjudged: number;
  /** Of the changed ones, how many would be allowed, asked about, asked of other people than before, or denied. */
  readonly would: Readonly<Record<Decided['decision'] | 'askOthers', number>>;
  /** Some of the changed ones, newest first. */
  readonly examples: readonly {
    readonly id: string;
    readonly time: string;
    readonly agent: string;
    readonly action: string | null;
    readonly was: Decided;
    readonly would: Decided;
  }[];
}

interface ActivationDescribed {
  readonly type: 'ActivationDescribed';
  readonly data: {
    readonly baseline: Baseline;
    readonly changeCount: number;
    /** How many `ConfigurationKept` events hold the text. */
    readonly pieceCount: number;
    /** The channels that told operators of activations until this one. Missing if there are none. */
    readonly silenced?: readonly string[];
  };
  readonly payload: { readonly reason: string | null; readonly firstPaths: readonly string[] };
}

interface ActivationExplained {
  readonly type: 'ActivationExplained';
  readonly data: { readonly by: Activator };
  readonly payload: { readonly reason: string };
}

interface ActivationSimulated {
  readonly type: 'ActivationSimulated';
  readonly data: Impact;
}

export type ActivationRecordEvent = ActivationDescribed | ActivationExplained | ActivationSimulated;

export interface ActivationRecord {
  readonly described?: ActivationDescribed['data'] & Partial<ActivationDescribed['payload']>;
  /** A reason that was given after the activation. */
  readonly explained?: { readonly by: Activator; readonly reason?: string; readonly timeMs: number };
  readonly impact?: Impact;
}

const RECORDS: StreamKind<ActivationRecord, ActivationRecordEvent> = {
  name: 'activation',
  signers: { ActivationDescribed: ['admin'], ActivationExplained: ['admin'], ActivationSimulated: ['admin'] },
  initial: {},
  evolve(record, event) {
    switch (event.type) {
      case 'ActivationDescribed':
        return { ...record, described: { ...event.data, ...event.payload } };
      case 'ActivationExplained':
        return { ...record, explained: { ...event.data, ...event.payload, timeMs: event.timeMs } };
      case 'ActivationSimulated':
        return { ...record, impact: event.data };
    }
  },
};

export const activationRecordStream = (recordId: string): Stream<ActivationRecord, ActivationRecordEvent> =>
  streamOf(RECORDS, recordId);

/** A reload can be given no reason, so one may be added later. It never replaces one. */
export const explainActivation = (
  { described, explained }: ActivationRecord,
  by: Activator,
  reason: string,
): ActivationRecordEvent[] =>
  described?.reason === null && !explained
    ? [{ type: 'ActivationExplained', data: { by }, payload: { reason } }]
    : [];

export function describeImpact({ changed, unchanged, unjudged, would }: Impact): string {
  const count = (number: number) => number.toLocaleString('en');
  const total = changed + unchanged + unjudged;
  if (total === 0) return 'There was no past decision to compare.';
  const words = { allow: 'allowed', ask: 'put to people', askOthers: 'put to other people', deny: 'denied' };
  const ways = (['allow', 'ask', 'askOthers', 'deny'] as const).flatMap((decision) =>
    would[decision] > 0 ? `${count(would[decision])} ${words[decision]}` : [],
  );
  const outcome = changed > 0 ? `${count(changed)} would change: ${ways.join(', ')}` : 'none would change';
  const rest = unjudged > 0 ? ` ${count(unjudged)} could not be judged.` : '';
  return `Of ${count(total)} past ${total === 1 ? 'decision' : 'decisions'}, ${outcome}.${rest}`;
}

export const ACTIVATION_RECORD_KINDS: readonly AnyStreamKind[] = [TEXTS, RECORDS];
