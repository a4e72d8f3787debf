import { outcomeOf, type Status } from '@countersign/core';
import { CountersignError } from './error.ts';
import { Exchange, type IntakeReply } from './kafka/exchange.ts';
import { signerOf, type AgentKey } from './kafka/key.ts';
import { openWire, type WireOptions } from './kafka/wire.ts';
import type { Abortable, Intake, ProposalRequest, PublicProposal } from './types.ts';
import { requireAtLeast } from './waiting.ts';

export type { AgentKey };

const DEFAULT_TIMEOUT_MS = 60_000;
/** How often a long wait asks again, in case a message was lost. */
const RECHECK_MS = 60_000;
const MAX_OPEN_CALLS = 10_000;

export interface KafkaOptions extends WireOptions {
  /** The agent's key file, as text or parsed. */
  readonly key: AgentKey | string;
  /** How long a request is resent before the call fails. By default a minute. */
  readonly timeoutMs?: number;
}

export interface KafkaIntake extends Intake {
  /** Resolves once the request is acknowledged. With `waitMs`, it follows the proposal as `wait` does. */
  submit(
    request: ProposalRequest,
    options?: Abortable & { readonly waitMs?: number },
  ): Promise<PublicProposal>;
  /** Aborts the calls that are open, and lets the process exit. */
  close(): Promise<void>;
}

function proposalIn(answer: IntakeReply, key?: string): PublicProposal {
  if (answer.proposalId === null) {
    const { code } = answer;
    const message = `Countersign refused the request: ${code}.`;
    throw new CountersignError({
      code,
      message,
      key,
      outcome: code === 'invalid_request' ? 'none' : 'unknown',
    });
  }
  const { proposalId: id, status, final, replayed, code } = answer;
  return { id, status, final, outcome: outcomeOf(status as Status), replayed, code: code ?? undefined };
}

/** Joins the outcomes topic, so that proposals can be made on the intake topic. */
export async function connectKafka({
  key,
  timeoutMs = DEFAULT_TIMEOUT_MS,
  ...options
}: KafkaOptions): Promise<KafkaIntake> {
  requireAtLeast(1, 'timeoutMs', timeoutMs);
  const signer = signerOf(key);
  const open = new Map<Exchange, AbortController>();
  const wire = await openWire(options, signer, (event) => {
    for (const exchange of open.keys()) exchange.hear(event);
  });
  let isClosed = false;

  return {
    async submit(request, { signal, waitMs = 0 } = {}) {
      if (isClosed) throw new Error('This Kafka connection is closed.');
      if (open.size >= MAX_OPEN_CALLS) throw new RangeError(`At most ${MAX_OPEN_CALLS} calls may be open.`);
      const deadlineMs = performance.now() + requireAtLeast(0, 'waitMs', waitMs);
      const closing = new AbortController();
      const exchange = new Exchange(
        signer,
        request,
        AbortSignal.any([closing.signal, signal ?? closing.signal]),
      );
      open.set(exchange, closing);
      try {
        for (;;) {
          const answer = await exchange.ask(wire, timeoutMs);
          const proposal = proposalIn(answer, request.key);
          const leftMs = deadlineMs - performance.now();
          if (proposal.final || proposal.status === 'unknown' || leftMs <= 0) return proposal;
          await exchange.awaitNews(answer, Math.min(leftMs, RECHECK_MS));
        }
      } finally {
        open.delete(exchange);
      }
    },
    close() {
      isClosed = true;
      for (const closing of open.values()) closing.abort();
      return wire.close();
    },
  };
}
