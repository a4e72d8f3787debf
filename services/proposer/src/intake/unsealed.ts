import { UnreadableMessageError } from '@countersign/bus';
import { intakeStream, invalidRequest, needOfRequest, sameJson } from '@countersign/core';
import type { IntakeAnswer, IntakeOutcome } from '@countersign/core';
import { refuseAccess, type Gate } from '@countersign/http';
import { loadProposal } from '@countersign/log';
import * as z from 'zod';
import { proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import type { Proposer } from '../proposer.ts';
import type { UnsealedRequest } from './authenticate.ts';
import { answered, outcomeOf, outcomeToRecord, refusedWith, tryToPropose } from './outcome.ts';
import { holderOf, type Sender } from './sender.ts';

/**
 * How often an answer is brought up to date. If the proposal changes more often, the client's next resend catches up.
 */
const MAX_CORRECTIONS = 3;

const contentSchema = z.strictObject({ proposal: proposalRequestSchema, traceparent: z.string().optional() });

/**
 * Undefined if the configuration is not active or the agent is over its rate. The request then gets no answer, and
 * the client sends it again.
 */
async function identifySender(
  proposer: Proposer,
  gate: Gate,
  { key }: UnsealedRequest,
): Promise<Sender | undefined> {
  const holder = await holderOf(proposer, key);
  if (holder.ok)
    return gate.countRequest(holder.value.principal, holder.value.configuration) ? undefined : holder.value;
  if (holder.reason.code !== 'unauthenticated') return undefined;
  throw new UnreadableMessageError('its key was revoked, has expired, or is of no configured agent');
}

/** Undefined if the request is to get no answer, so that the client sends it again. */
async function proposeFor(
  proposer: Proposer,
  sender: Sender,
  content: unknown,
): Promise<IntakeOutcome | undefined> {
  const refusal = refuseAccess('agent', sender.principal);
  if (refusal) return refusedWith(refusal);
  const { data } = contentSchema.safeParse(content);
  if (!data) return refusedWith(invalidRequest(''));
  return outcomeToRecord(await tryToPropose(proposer, submissionOf(sender, data.proposal, data.traceparent)));
}

async function withLatestOutcome({ reader }: Proposer, answer: IntakeAnswer): Promise<IntakeAnswer> {
  const found = answer.proposalId === null ? undefined : await loadProposal(reader, answer.proposalId);
  return found ? { ...answer, ...outcomeOf(found, answer.replayed) } : answer;
}

/**
 * If the proposal ended just before its answer was recorded, the outcome reaches the topic first, when the agent
 * does not yet know the proposal's id. So the answer is recorded again, with the outcome in it.
 */
async function updateAnswer(proposer: Proposer, answer: IntakeAnswer): Promise<void> {
  for (let count = 0; count < MAX_CORRECTIONS && !answer.final; count++) {
    const now = await withLatestOutcome(proposer, answer);
    const hasBecomeUnknown = now.status === 'unknown' && answer.status !== 'unknown';
    if (!now.final && !hasBecomeUnknown && now.proposalId === answer.proposalId) return;
    await proposer.journal.record(intakeStream(proposer.logId, now.receipt), (latest) =>
      latest?.expiresAtMs === now.expiresAtMs ? answered(now) : [],
    );
    answer = now;
  }
}

/** Records the answer to a request, unless it has one or a later resend may fare better. Gives the latest answer. */
async function answer(
  proposer: Proposer,
  gate: Gate,
  request: UnsealedRequest,
): Promise<IntakeAnswer | undefined> {
  const { receipt, requestHashes, expiresAtMs, content } = request;
  const [requestHash = ''] = requestHashes;
  const stream = intakeStream(proposer.logId, receipt);
  // It goes round again only if another proposer has answered meanwhile.
  for (let earlier = await proposer.reader.load(stream); ;) {
    const need = needOfRequest(earlier, request, proposer.world.nowMs());
    if (!need.ok) throw new UnreadableMessageError(need.reason);
    const sender = need.value === 'answer' ? await identifySender(proposer, gate, request) : undefined;
    if (!sender) return earlier;
    const outcome = earlier
      ? await withLatestOutcome(proposer, earlier)
      : await proposeFor(proposer, sender, content);
    if (!outcome) return earlier;
    const seen = earlier;
    earlier = await proposer.journal.record(stream, (latest) =>
      sameJson(latest, seen) ? answered({ receipt, requestHash, ...outcome, expiresAtMs }) : [],
    );
  }
}

/** An unsealed request is answered by an event, which holds only what is public. */
export async function handleUnsealed(
  proposer: Proposer,
  gate: Gate,
  request: UnsealedRequest,
): Promise<void> {
  // A resend waits for the request before it, since two reads without a key would be two proposals.
  const latest = await proposer.journal.turns.take(`answering ${request.receipt}`, () =>
    answer(proposer, gate, request),
  );
  if (latest) await updateAnswer(proposer, latest);
}
