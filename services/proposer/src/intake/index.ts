import { isKafkaBus, UnreadableMessageError, type IntakeRequest, type IntakeWork } from '@countersign/bus';
import {
  currentRevisionOf,
  InputError,
  intakeStream,
  invalidRequest,
  isFinal,
  needOfRequest,
  sameJson,
  TOKENS,
} from '@countersign/core';
import type { IntakeAnswer, IntakeEvent, IntakeOutcome, Refusal } from '@countersign/core';
import { refuseAccess, type Admitted, type Gate } from '@countersign/http';
import { principalOf, type AgentPrincipal } from '@countersign/identity';
import { loadProposal, type LoadedProposal } from '@countersign/log';
import { z } from 'zod';
import { flowOfCall } from '../admission.ts';
import { proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import type { Proposer } from '../proposer.ts';
import { propose } from '../repeats/index.ts';
import { authenticate, type AuthenticRequest } from './authenticate.ts';

/**
 * How often an answer is brought up to date. If the proposal changes more often, the client's next resend catches up.
 */
const MAX_CORRECTIONS = 3;

const contentSchema = z.strictObject({ proposal: proposalRequestSchema, traceparent: z.string().optional() });
const actionSchema = z.object({ proposal: z.object({ action: z.string() }) });

type Sender = Admitted & { readonly principal: AgentPrincipal };

function refusedWith({ code }: Refusal): IntakeOutcome {
  return { proposalId: null, status: null, final: true, replayed: false, code };
}

function outcomeOf({ operation, proposal }: LoadedProposal, replayed: boolean): IntakeOutcome {
  const { id, status, code = null } = currentRevisionOf(operation, proposal);
  return { proposalId: id, status, final: isFinal(status), replayed, code };
}

/**
 * Undefined if the configuration is not active or the agent is over its rate. The request then gets no answer, and
 * the client sends it again.
 */
async function identifySender(
  proposer: Proposer,
  gate: Gate,
  { key }: AuthenticRequest,
): Promise<Sender | undefined> {
  const [configuration, tokens] = await Promise.all([
    proposer.configuration.active(),
    proposer.reader.load(TOKENS),
  ]);
  if (!configuration) return undefined;
  const identified = principalOf(
    { kind: 'agent', name: key.agent, tokenIds: [key.keyId], expiresAtMs: key.expiresAtMs },
    { configuration, tokens, nowMs: proposer.world.nowMs() },
  );
  if (!identified.ok || identified.value.kind !== 'agent')
    throw new UnreadableMessageError('its key was revoked, has expired, or is of no configured agent');
  const principal = identified.value;
  return gate.countRequest(principal, configuration) ? undefined : { principal, configuration };
}

/**
 * Undefined if the agent's backlog, or its share of memory, is full. A refusal would be final, whereas with no answer
 * the client sends the request again.
 */
async function proposeFor(
  proposer: Proposer,
  sender: Sender,
  content: unknown,
): Promise<IntakeOutcome | undefined> {
  const refusal = refuseAccess('agent', sender.principal);
  if (refusal) return refusedWith(refusal);
  const { data } = contentSchema.safeParse(content);
  if (!data) return refusedWith(invalidRequest(''));
  try {
    const submitted = await propose(proposer, submissionOf(sender, data.proposal, data.traceparent));
    if (submitted.ok) return outcomeOf(submitted.value, submitted.value.replayed);
    return ['backlog_full', 'overloaded'].includes(submitted.reason.code)
      ? undefined
      : refusedWith(submitted.reason);
  } catch (error) {
    if (error instanceof InputError) return refusedWith(invalidRequest(error.message));
    throw error;
  }
}

async function withLatestOutcome({ reader }: Proposer, answer: IntakeAnswer): Promise<IntakeAnswer> {
  const found = answer.proposalId === null ? undefined : await loadProposal(reader, answer.proposalId);
  return found ? { ...answer, ...outcomeOf(found, answer.replayed) } : answer;
}

const answered = (data: IntakeAnswer): IntakeEvent[] => [{ type: 'IntakeAnswered', data }];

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
  request: AuthenticRequest,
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

async function handleRequest(proposer: Proposer, gate: Gate, request: AuthenticRequest): Promise<void> {
  // A resend waits for the request before it, since two reads without a key would be two proposals.
  const latest = await proposer.journal.turns.take(`answering ${request.receipt}`, () =>
    answer(proposer, gate, request),
  );
  if (latest) await updateAnswer(proposer, latest);
}

/** Only a signature says whose a request is. Otherwise anyone could fill another agent's share. */
async function identify(proposer: Proposer, gate: Gate, message: IntakeRequest): Promise<IntakeWork> {
  const request = await authenticate(proposer, message);
  const action = actionSchema.safeParse(request.content).data?.proposal.action ?? '';
  return {
    flow: flowOfCall(proposer.configuration.latest, request.key.agent, action),
    run: () => handleRequest(proposer, gate, request),
  };
}

/** Takes agents' signed requests, if the bus is one that agents can reach. */
export async function startIntake(proposer: Proposer, gate: Gate): Promise<void> {
  const { bus } = proposer;
  if (isKafkaBus(bus)) await bus.consumeIntake('proposer', (message) => identify(proposer, gate, message));
}
