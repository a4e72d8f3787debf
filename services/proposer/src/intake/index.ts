import { isKafkaBus, UnreadableMessageError, type IntakeRequest } from '@countersign/bus';
import {
  currentRevisionOf,
  InputError,
  intakeStream,
  invalidRequest,
  isFinal,
  isRefusal,
  TOKENS,
} from '@countersign/core';
import type { IntakeAnswer, IntakeEvent, IntakeOutcome, Refusal } from '@countersign/core';
import { refuseAccess, type Admitted, type Gate } from '@countersign/http';
import { principalOf, type AgentPrincipal } from '@countersign/identity';
import { loadProposal, type Found } from '@countersign/log';
import { z } from 'zod';
import { proposalRequestSchema, submissionOf } from '../proposal-request.ts';
import type { Proposer } from '../proposer.ts';
import { propose } from '../repeats/index.ts';
import { authenticate, type AuthenticRequest } from './authenticate.ts';

/** A proposal that is revised faster than this can follow is caught by the client's next resend. */
const MAX_CORRECTIONS = 3;

const contentSchema = z.strictObject({ proposal: proposalRequestSchema, traceparent: z.string().optional() });

type Sender = Admitted & { readonly principal: AgentPrincipal };

function refusedWith({ code }: Refusal): IntakeOutcome {
  return { proposalId: null, status: null, final: true, replayed: false, code };
}

function outcomeOf({ operation, proposal }: Found, replayed: boolean): IntakeOutcome {
  const { id, status, code = null } = currentRevisionOf(operation, proposal);
  return { proposalId: id, status, final: isFinal(status), replayed, code };
}

/** Nothing, if a later resend may fare better. */
async function admit(proposer: Proposer, gate: Gate, { key }: AuthenticRequest): Promise<Sender | undefined> {
  const [configuration, tokens] = await Promise.all([
    proposer.configuration.active(),
    proposer.reader.load(TOKENS),
  ]);
  if (!configuration) return undefined;
  const principal = principalOf(
    { kind: 'agent', name: key.agent, tokenIds: [key.keyId], expiresAtMs: key.expiresAtMs },
    { configuration, tokens, nowMs: proposer.world.nowMs() },
  );
  if (isRefusal(principal) || principal.kind !== 'agent')
    throw new UnreadableMessageError('its key was revoked, has expired, or is of no configured agent');
  return gate.countRequest(principal, configuration) ? undefined : { principal, configuration };
}

/** Nothing, if the agent's work is backed up: an answer would be final, and silence makes it send again. */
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
    if (!isRefusal(submitted)) return outcomeOf(submitted, submitted.replayed);
    return submitted.code === 'backlog_full' ? undefined : refusedWith(submitted);
  } catch (error) {
    if (error instanceof InputError) return refusedWith(invalidRequest(error.message));
    throw error;
  }
}

async function refresh({ reader }: Proposer, answer: IntakeAnswer): Promise<IntakeAnswer> {
  const found = answer.proposalId === null ? undefined : await loadProposal(reader, answer.proposalId);
  return found ? { ...answer, ...outcomeOf(found, answer.replayed) } : answer;
}

const answered = (data: IntakeAnswer): IntakeEvent[] => [{ type: 'IntakeAnswered', data }];

/** An outcome that was recorded just before the answer is ahead of it on the topic, so it is said again. */
async function correct(proposer: Proposer, answer: IntakeAnswer): Promise<void> {
  for (let count = 0; count < MAX_CORRECTIONS && !answer.final; count++) {
    const now = await refresh(proposer, answer);
    const hasBecomeUnknown = now.status === 'unknown' && answer.status !== 'unknown';
    if (!now.final && !hasBecomeUnknown && now.proposalId === answer.proposalId) return;
    await proposer.journal.change(intakeStream(proposer.logId, now.receipt), (latest) =>
      latest?.expiresAtMs === now.expiresAtMs ? answered(now) : [],
    );
    answer = now;
  }
}

async function take(proposer: Proposer, gate: Gate, message: IntakeRequest): Promise<void> {
  const request = await authenticate(proposer, message);
  const { receipt, requestHashes, expiresAtMs } = request;
  const [requestHash = ''] = requestHashes;
  let outcome: IntakeOutcome | undefined;

  const { state } = await proposer.journal.change(intakeStream(proposer.logId, receipt), async (earlier) => {
    if (earlier && !requestHashes.includes(earlier.requestHash))
      throw new UnreadableMessageError('its id was used for another proposal');
    if (earlier && earlier.expiresAtMs >= expiresAtMs) return [];
    if (expiresAtMs <= proposer.world.nowMs()) throw new UnreadableMessageError('it has expired');
    const sender = await admit(proposer, gate, request);
    if (!sender) return [];
    if (earlier) return answered({ ...(await refresh(proposer, earlier)), expiresAtMs });
    outcome ??= await proposeFor(proposer, sender, request.content);
    return outcome ? answered({ receipt, requestHash, expiresAtMs, ...outcome }) : [];
  });
  if (state) await correct(proposer, state);
}

/** Takes agents' signed requests, if the bus is one that agents can reach. */
export async function startIntake(proposer: Proposer, gate: Gate): Promise<void> {
  const { bus } = proposer;
  if (isKafkaBus(bus)) await bus.consumeIntake('proposer', (message) => take(proposer, gate, message));
}
