import { randomBytes, randomUUID } from 'node:crypto';
import { ANSWER_KEY_BYTES, AnswerReader, sealRequest, TAKEN, type Answer } from '@countersign/bus';
import { receiptOf } from '@countersign/core';
import { abortedBy, CountersignError } from '../error.ts';
import { mayPass, NEVER_ACCEPTABLE } from '../http.ts';
import { stableJson } from '../json.ts';
import type { ApiCall } from '../types.ts';
import { pause } from '../waiting.ts';
import type { SealingSigner } from './key.ts';
import { isTooLarge, REQUEST_LIFETIME_MS, RESEND_MS, unanswered, type Wire } from './wire.ts';

/** A proposer that has taken a call may die with it. */
const RESEND_ONCE_TAKEN_MS = 5000;
const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** One call and its answers. Every copy has the same id, so the server proposes at most once. */
export class SealedExchange {
  readonly receipt: string;
  readonly #id = randomUUID();
  readonly #answerKey = randomBytes(ANSWER_KEY_BYTES);
  readonly #reader = new AnswerReader(this.#answerKey);
  readonly #signer: SealingSigner;
  readonly #call: ApiCall;
  readonly #body: string;
  readonly #holdEndsMs: number;
  #expiresAtMs = 0;
  #resendAtMs = 0;
  #isSending = false;
  #ending: { readonly reply: object | undefined } | CountersignError | undefined;
  /** Why the latest copy came to nothing, if a later one may fare better. */
  #setback: CountersignError | undefined;
  #woken = new AbortController();

  constructor(signer: SealingSigner, call: ApiCall) {
    // As text, since a resend must not differ even if the caller changes its arguments.
    this.#body = call.body ? stableJson(call.body) : '';
    this.#signer = signer;
    this.#call = call;
    this.#holdEndsMs = performance.now() + (call.holdMs ?? 0);
    this.receipt = receiptOf(signer.keyId, this.#id);
    if (Buffer.byteLength(this.#body) > MAX_BODY_BYTES)
      throw this.#tooLarge('A request body may be at most 4 MiB.');
  }

  /** Rejects for a message that is no answer to this call. */
  async hear(value: Uint8Array): Promise<void> {
    const answer = await this.#reader.take(value);
    if (!answer || answer.status === TAKEN) {
      this.#setback = undefined;
      this.#resendAtMs = performance.now() + RESEND_ONCE_TAKEN_MS;
    } else if (answer.status < 300) this.#end({ reply: answer.body });
    else if (mayPass(answer.status)) this.#setback = this.#refusalIn(answer);
    else this.#end(this.#refusalIn(answer));
  }

  /** Resends until the call is answered. */
  async ask(wire: Wire, timeoutMs: number, signal: AbortSignal): Promise<object | undefined> {
    const deadlineMs = this.#holdEndsMs + timeoutMs;
    for (;;) {
      const nowMs = performance.now();
      if (this.#ending instanceof CountersignError) throw this.#ending;
      if (this.#ending) return this.#ending.reply;
      if (signal.aborted) throw abortedBy(signal, this.#call.key);
      if (nowMs >= deadlineMs) throw this.#setback ?? unanswered(this.#call.key);
      if (nowMs >= this.#resendAtMs) {
        this.#resendAtMs = nowMs + RESEND_MS;
        // Not awaited, so that a broker that hangs cannot hold up an abort or the deadline.
        if (!this.#isSending) void this.#send(wire);
      }
      this.#woken = new AbortController();
      await pause(
        Math.min(this.#resendAtMs, deadlineMs) - nowMs,
        AbortSignal.any([signal, this.#woken.signal]),
      );
    }
  }

  async #send(wire: Wire): Promise<void> {
    const { logId, keyId, sealingKey } = this.#signer;
    const { method, path, token, key } = this.#call;
    this.#isSending = true;
    this.#expiresAtMs = Math.max(Date.now() + REQUEST_LIFETIME_MS, this.#expiresAtMs + 1);
    const head = {
      logId,
      keyId,
      id: this.#id,
      expiresAtMs: this.#expiresAtMs,
      answerKey: this.#answerKey.toString('base64url'),
      method,
      path,
      wait: Math.max(Math.ceil(this.#holdEndsMs - performance.now()), 0) / 1000,
      token,
    };
    try {
      // With one key, every copy goes to the same proposer, which knows that it is at work on the first.
      await wire.send(await sealRequest(sealingKey, head, this.#body), this.receipt);
    } catch (error) {
      if (isTooLarge(error))
        this.#end(
          this.#tooLarge(
            'The intake topic takes no message this large. Raise its max.message.bytes to 6291456.',
          ),
        );
      else this.#setback = unanswered(key, (error as Error).message);
    } finally {
      this.#isSending = false;
    }
  }

  #end(ending: { readonly reply: object | undefined } | CountersignError): void {
    this.#ending ??= ending;
    this.#woken.abort();
  }

  /** Another copy may yet be taken, so only a refusal of the request's own text proves that nothing comes of it. */
  #refusalIn({ status, body }: Answer): CountersignError {
    const { code, detail: message } = body as { code: string; detail: string };
    const outcome = this.#body && NEVER_ACCEPTABLE.includes(code) ? 'none' : 'unknown';
    return new CountersignError({ code, message, outcome, httpStatus: status, key: this.#call.key });
  }

  #tooLarge(message: string): CountersignError {
    return new CountersignError({ code: 'too_large', message, outcome: 'none', key: this.#call.key });
  }
}
