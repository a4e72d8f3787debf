import { streamOf, type StreamKind } from './stream.ts';

/** What lets a process that has the log's secret recognise a credential without holding it. Both numbers are keyed. */
export interface CredentialPrint {
  readonly hash: string;
  readonly checksum: number;
  readonly length: number;
  readonly isReadToken: boolean;
}

export interface CredentialPrinted {
  readonly type: 'CredentialPrinted';
  readonly data: CredentialPrint;
}

const KIND: StreamKind<null, CredentialPrinted> = {
  name: 'credential-prints',
  signers: { CredentialPrinted: ['proposer', 'executor'] },
  initial: null,
  lastEventSuffices: true,
  evolve: () => null,
};

/** It has no state. Its readers keep the latest events themselves. */
export const CREDENTIAL_PRINTS = streamOf(KIND);
