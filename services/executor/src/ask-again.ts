import { attemptsOf, roundOf, type AskAgain } from '@countersign/core';
import { commandProposal } from '@countersign/log';
import type { Job } from './executor.ts';

export type Asking = Pick<AskAgain, 'cause' | 'requirements' | 'expiresInMs'>;

/** Sends an approved write back to people. Does nothing if another executor has moved it on meanwhile. */
export async function askAgain(
  { executor, configuration, proposal }: Pick<Job, 'executor' | 'configuration' | 'proposal'>,
  { cause, requirements, expiresInMs }: Asking,
): Promise<undefined> {
  await commandProposal(executor, proposal.id, {
    type: 'AskAgain',
    attempt: attemptsOf(proposal),
    round: roundOf(proposal),
    cause,
    requirements,
    expiresInMs,
    configurationHash: configuration.hash,
    nowMs: executor.world.nowMs(),
  });
}
