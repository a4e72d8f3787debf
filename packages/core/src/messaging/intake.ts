import { sha256 } from '../values/json.ts';
import { hashedId } from '../log/names.ts';
import { streamOf, type AnyStreamKind, type StreamKind } from '../log/stream.ts';
import type { Status } from '../operation/proposal.ts';
import { fail, ok, type Result } from '../result.ts';

export interface AgentKey {
  /** Also listed among the tokens, which is how it is revoked. */
  readonly keyId: string;
  readonly agent: string;
  /** Ed25519, in base64url. */
  readonly publicKey: string;
  readonly expiresAtMs: number | null;
}

export interface AgentKeyEvent {
  readonly type: 'AgentKeyRegistered';
  readonly data: AgentKey;
}

const AGENT_KEYS: StreamKind<AgentKey | undefined, AgentKeyEvent> = {
  name: 'agent-key',
  signers: { AgentKeyRegistered: ['admin'] },
  initial: undefined,
  evolve: (_, event) => event.data,
};

export const agentKeyStream = (logId: string, keyId: string) =>
  streamOf(AGENT_KEYS, hashedId(logId, 'agent-key', keyId));

/** What became of a request. A refusal has a code and no proposal. */
export interface IntakeOutcome {
  readonly proposalId: string | null;
  readonly status: Status | null;
  readonly final: boolean;
  readonly replayed: boolean;
  readonly code: string | null;
}

export interface IntakeAnswer extends IntakeOutcome {
  readonly receipt: string;
  /**
   * The expiry of the copy of the request that was answered. A real resend expires later; a replay of the same bytes
   * does not.
   */
  readonly expiresAtMs: number;
  /** Tells a resend from another proposal under the same id. */
  readonly requestHash: string;
}

export interface IntakeEvent {
  readonly type: 'IntakeAnswered';
  readonly data: IntakeAnswer;
}

const ANSWERS: StreamKind<IntakeAnswer | undefined, IntakeEvent> = {
  name: 'intake',
  signers: { IntakeAnswered: ['proposer'] },
  initial: undefined,
  lastEventSuffices: true,
  evolve: (_, event) => event.data,
};

/**
 * An id by which a client recognises the answer to its request. The answer is public, so it cannot quote the
 * request's own id.
 */
export const receiptOf = (keyId: string, requestId: string): string => sha256(`${keyId}:${requestId}`);

export const intakeStream = (logId: string, receipt: string) =>
  streamOf(ANSWERS, hashedId(logId, 'intake', receipt));

/**
 * Whether a request still needs an answer, given the latest answer under its id. A failure gives the reason for a
 * dead letter.
 */
export function needOfRequest(
  earlier: IntakeAnswer | undefined,
  { requestHashes, expiresAtMs }: { readonly requestHashes: readonly string[]; readonly expiresAtMs: number },
  nowMs: number,
): Result<'answer' | 'nothing', string> {
  if (earlier && !requestHashes.includes(earlier.requestHash))
    return fail('its id was used for another proposal');
  if (earlier && earlier.expiresAtMs >= expiresAtMs) return ok('nothing');
  return expiresAtMs <= nowMs ? fail('it has expired') : ok('answer');
}

export const INTAKE_KINDS: readonly AnyStreamKind[] = [AGENT_KEYS, ANSWERS];
