import { placeInLineage } from './lineage.ts';
import { streamOf, type StreamKind } from './stream.ts';

/** The names by which a stop can choose writes. */
export type ConfiguredNames = Readonly<Record<'agent' | 'action' | 'connection', readonly string[]>>;

export const OCCASIONS = ['activate', 'start', 'reload'] as const;
/** The command `activate`, or a single server that started or reloaded. */
export type Occasion = (typeof OCCASIONS)[number];

/** The signature proves only that somebody held the admin key. This is what else is known of them. */
export interface Activator {
  /** Given with `--by`, and not checked. */
  readonly stated: string | null;
  /** The operating system's account under which the process ran. */
  readonly account: string;
}

export interface ActivationEvent {
  readonly type: 'ConfigurationActivated';
  readonly data: {
    readonly configurationHash: string;
    readonly names?: ConfiguredNames;
    /** The first release recorded none of this. */
    readonly origin?: {
      readonly by: Activator;
      readonly occasion: Occasion;
      /** The id of the streams that hold the rest. Every request loads this stream, so its events stay small. */
      readonly recordId: string;
    };
  };
}

const KIND: StreamKind<string | undefined, ActivationEvent> = {
  name: 'configuration',
  signers: { ConfigurationActivated: ['admin'] },
  initial: undefined,
  lastEventSuffices: true,
  evolve: (_, event) => event.data.configurationHash,
};

/** Its state is the hash of the one active configuration. */
export const ACTIVATIONS = streamOf(KIND);

/** People and the API know an activation by this number, which counts from 1. */
export const activationNumberOf = (event: { stream?: string; revision: number }): number =>
  placeInLineage(event) + 1;

/** Completes "activated …", and claims no more than the record knows. */
export function describeActivator({ stated, account }: Activator, occasion: Occasion): string {
  if (stated !== null) return `by ${stated} (a name that was given, and not checked)`;
  if (occasion === 'activate') return `from the system account ${account}, with no name given`;
  return `when the server ${occasion === 'start' ? 'started' : 'reloaded'}, with no name given`;
}
