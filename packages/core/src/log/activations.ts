import { streamOf, type StreamKind } from './stream.ts';

/** The names by which a stop can choose writes. */
export type ConfiguredNames = Readonly<Record<'agent' | 'action' | 'connection', readonly string[]>>;

export interface ActivationEvent {
  readonly type: 'ConfigurationActivated';
  readonly data: { readonly configurationHash: string; readonly names?: ConfiguredNames };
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
