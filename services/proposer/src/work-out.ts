import { momentReadingOf } from '@countersign/config';
import type { ReplyAccount } from '@countersign/connectors';
import { checkLimits, demandsOf, findUnresolvedHolder } from '@countersign/containment';
import {
  idempotencyKeyFor,
  TARGET_UNRESOLVED,
  type Denial,
  type Json,
  type Operation,
} from '@countersign/core';
import { loadMoment } from '@countersign/log';
import type { Call } from '@countersign/rules';
import { translateCall } from '@countersign/targets';
import type { Proposer } from './proposer.ts';
import type { Submission } from './submission.ts';

/** One more test of the freshly observed state, after the action's own checks. */
export type Precondition = () => Promise<Denial | undefined>;

function denialOfVersionMismatch({ expectedVersion }: Submission, version: Json): Denial | undefined {
  const actual = typeof version === 'string' ? version : JSON.stringify(version);
  if (typeof expectedVersion !== 'string' || expectedVersion === actual) return undefined;
  return {
    code: 'version_mismatch',
    message: `The target is no longer at version ${expectedVersion}. Read it again before you propose.`,
    detail: `It is at version ${actual}.`,
  };
}

/** Observes the target and builds the request. A denial that this meets is part of the result, and is recorded. */
export async function workOut(
  proposer: Proposer,
  { submission, call, precondition }: { submission: Submission; call: Call; precondition?: Precondition },
  operationId: string,
  earlier: Operation,
  replies: ReplyAccount,
) {
  const { configuration } = submission;
  const key = idempotencyKeyFor(proposer.logId, operationId, earlier);
  const translated = await translateCall(
    proposer.connections.for(configuration),
    call,
    key,
    undefined,
    replies,
    () => loadMoment(proposer, momentReadingOf(configuration, call.action), submission),
  );
  if (!translated.ok) return { operationId, earlier, ...translated.reason };
  const { translation } = translated.value;
  const demands = demandsOf(proposer.names, configuration, call.action, Object.assign({}, call, translation));
  const denial =
    denialOfVersionMismatch(submission, translation.version) ??
    (await precondition?.()) ??
    ((await findUnresolvedHolder(proposer, configuration, translation)) ? TARGET_UNRESOLVED : undefined);
  const worked = { operationId, earlier, translation };
  if (denial) return { ...worked, denial };
  if (!demands.ok) return { ...worked, denial: demands.reason };
  const limits = await checkLimits(proposer, demands.value);
  return { ...worked, denial: limits.denial, overBudget: limits.overBudget };
}
