import { momentReadingOf } from '@countersign/config';
import type { ReplyAccount } from '@countersign/connectors';
import { checkLimits, demandsOf, findUnresolvedHolder, type Demand } from '@countersign/containment';
import {
  idempotencyKeyFor,
  ok,
  TARGET_UNRESOLVED,
  type Denial,
  type Json,
  type Operation,
  type PlannedStep,
  type Translation,
} from '@countersign/core';
import { loadMoment } from '@countersign/log';
import { momentOfStep, type Call } from '@countersign/rules';
import { translateCall } from '@countersign/targets';
import type { Proposer } from './proposer.ts';
import type { Submission } from './submission.ts';

/** One more test of the freshly observed state, after the action's own checks. */
export type Precondition = () => Promise<Denial | undefined>;

/** A step that is worked out before its plan has run is taken to follow the steps `before` it. */
export interface InPlan {
  readonly before: readonly PlannedStep[];
  readonly demandsBefore: readonly Demand[];
  /** Present if some of its arguments are not known yet. It gives the demands that can be told without them. */
  readonly knownDemandsOf?: (translation: Translation) => Demand[];
}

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
  {
    submission,
    call,
    precondition,
    inPlan,
  }: { submission: Submission; call: Call; precondition?: Precondition; inPlan?: InPlan },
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
    async () => {
      const moment = await loadMoment(proposer, momentReadingOf(configuration, call.action), submission);
      return inPlan ? momentOfStep(moment, inPlan.before) : moment;
    },
  );
  if (!translated.ok) return { operationId, earlier, ...translated.reason };
  const { translation } = translated.value;
  const demands = inPlan?.knownDemandsOf
    ? ok(inPlan.knownDemandsOf(translation))
    : demandsOf(proposer.names, configuration, call.action, Object.assign({}, call, translation));
  const denial =
    denialOfVersionMismatch(submission, translation.version) ??
    (await precondition?.()) ??
    ((await findUnresolvedHolder(proposer, configuration, translation)) ? TARGET_UNRESOLVED : undefined);
  const worked = { operationId, earlier, translation };
  if (denial) return { ...worked, denial };
  if (!demands.ok) return { ...worked, denial: demands.reason };
  const limits = await checkLimits(proposer, demands.value, inPlan?.demandsBefore);
  return { ...worked, denial: limits.denial, overBudget: limits.overBudget };
}
