import { streamOf, type StreamKind } from '../stream.ts';

export interface ActivationEvent {
  readonly type: 'ConfigurationActivated';
  readonly data: { readonly configurationHash: string };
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
