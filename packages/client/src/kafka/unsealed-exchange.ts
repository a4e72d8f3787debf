import { createHash, randomUUID } from 'node:crypto';
import { abortedBy, CountersignError } from '../error.ts';
import { stableJson } from '../json.ts';
import type { ProposalRequest } from '../types.ts';
import { pause } from '../waiting.ts';
import type { Signer } from './key.ts';
import { REQUEST_LIFETIME_MS, RESEND_MS, unanswered, type Wire } from './wire.ts';

/** A broker takes messages of 1 MiB by default. */
const MAX_PROPOSAL_BYTES = 990_000;

export interface OutcomeEvent {
  readonly type: string;
  readonly data: Readonly<Record<string, unknown>>;
}

/** The `data` of an `IntakeAnswered` event. A refusal has a code and no proposal. */
export type IntakeReply = {
  readonly expiresAtMs: number;
  readonly final: boolean;
  readonly replayed: boolean;
} & (
  | { readonly proposalId: string; readonly status: string; readonly code: string | null }
  | { readonly proposalId: null; readonly code: string }
);

/** One request and its answers. Sending it again proposes nothing, and is answered with the present status. */
export class Exchange {
  readonly #envelope: { readonly logId: string; readonly id: string; readonly proposal: ProposalRequest };
  readonly #receipt: string;
  readonly #signal: AbortSignal;
  #expiresAtMs = 0;
  #answer: IntakeReply | undefined;
  #hasNews = false;
  #woken = new AbortController();

  constructor({ logId, keyId }: Signer, proposal: ProposalRequest, signal: AbortSignal) {
    const text = stableJson(proposal);
    if (Buffer.byteLength(text) > MAX_PROPOSAL_BYTES) {
      const message = `Over Kafka, a proposal may be ${MAX_PROPOSAL_BYTES} bytes.`;
      throw new CountersignError({ code: 'too_large', message, outcome: 'none', key: proposal.key });
    }
    // A copy, since a resend must not differ even if the caller changes its arguments.
    this.#envelope = { logId, id: randomUUID(), proposal: JSON.parse(text) as ProposalRequest };
    this.#receipt = createHash('sha256').update(`${keyId}:${this.#envelope.id}`).digest('hex');
    this.#signal = signal;
  }

  hear({ type, data }: OutcomeEvent): void {
    const isAnswer = type === 'IntakeAnswered';
    const isOurs = isAnswer
      ? data.receipt === this.#receipt
      : this.#answer !== undefined && data.proposalId === this.#answer.proposalId;
    if (!isOurs) return;
    if (isAnswer) this.#answer = data as IntakeReply;
    // An outcome is news until an answer that comes after it has taken it in.
    this.#hasNews = !isAnswer;
    this.#woken.abort();
  }

  /** Resends until a copy from this call is answered. */
  async ask(wire: Wire, timeoutMs: number): Promise<IntakeReply> {
    const deadlineMs = performance.now() + timeoutMs;
    const answeredBeforeMs = this.#expiresAtMs;
    let isSending = false;
    let fault: string | undefined;
    for (let resendAtMs = 0; ;) {
      const nowMs = performance.now();
      if (this.#answer && this.#answer.expiresAtMs > answeredBeforeMs) return this.#answer;
      if (this.#signal.aborted) throw abortedBy(this.#signal, this.#envelope.proposal.key);
      if (nowMs >= deadlineMs) throw unanswered(this.#envelope.proposal.key, fault);
      if (nowMs >= resendAtMs && !isSending) {
        isSending = true;
        this.#expiresAtMs = Math.max(Date.now() + REQUEST_LIFETIME_MS, this.#expiresAtMs + 1);
        // Not awaited, so that a broker that hangs cannot hold up an abort or the deadline.
        void wire
          .send(stableJson({ ...this.#envelope, expiresAtMs: this.#expiresAtMs }))
          .then(
            () => (fault = undefined),
            (error: unknown) => (fault = (error as Error).message),
          )
          .finally(() => (isSending = false));
      }
      if (nowMs >= resendAtMs) resendAtMs = nowMs + RESEND_MS;
      await this.#sleep(Math.min(resendAtMs, deadlineMs) - nowMs);
    }
  }

  /** Waits until more is said of the proposal than `known` says. */
  async awaitNews(known: IntakeReply, waitMs: number): Promise<void> {
    if (!this.#hasNews && this.#answer === known) await this.#sleep(waitMs);
  }

  #sleep(sleepMs: number): Promise<void> {
    this.#woken = new AbortController();
    return pause(sleepMs, AbortSignal.any([this.#signal, this.#woken.signal]));
  }
}
