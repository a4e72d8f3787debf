import { classifyArrival, hashCaller, ok, operationStream } from '@countersign/core';
import type { Operation, Result } from '@countersign/core';
import type { StreamSource } from '@countersign/log';
import type { Proposer } from './proposer.ts';
import { contentHashesIn } from './record.ts';
import type { Submission, Submitted } from './submission.ts';

/** How many times a submission is tried when other proposals keep getting into its operation first. */
const MAX_ROUNDS = 5;

interface Arriving {
  readonly submission: Submission;
  readonly operationId: string;
  /** Null for a plan. */
  readonly action: string | null;
  /** For the first look at the operation. After a lost race, the store is asked. */
  readonly source: StreamSource;
}

/** Gives the proposal or plan that a submission repeats, or else runs `make` on what its operation holds. */
export async function replayOrMake<Value>(
  proposer: Proposer,
  { submission, operationId, action, source }: Arriving,
  make: (earlier: Operation) => Promise<Result<Value>>,
): Promise<Result<Value | Submitted>> {
  const arrival = {
    caller: hashCaller(proposer.names, submission.caller),
    contentHashes: contentHashesIn(proposer, operationId, submission),
    revises: submission.revises ?? null,
    action,
    undoes: submission.undoes ?? null,
  };
  for (let round = 1; ; round++) {
    const earlier = await (round === 1 ? source : proposer.reader).load(operationStream(operationId));
    const classified = classifyArrival(earlier, arrival);
    if (!classified.ok) return classified;
    const { replay } = classified.value;
    if (replay) return ok({ operationId, operation: earlier, proposal: replay, replayed: true });
    const made = await make(earlier);
    if (made.ok || made.reason.code !== 'overtaken' || round === MAX_ROUNDS) return made;
  }
}
