import { TOPICS } from '@countersign/bus';
import { outcomeOf, type Status } from '@countersign/core';
import { CountersignError } from '../error.ts';
import type { Abortable, ProposalRequest, PublicProposal } from '../types.ts';
import type { Signer } from './key.ts';
import { Exchange, type IntakeReply } from './unsealed-exchange.ts';
import { openWire, type WireOptions } from './wire.ts';

/** How often a long wait asks again, in case a message was lost. */
const RECHECK_MS = 60_000;

export interface Channel {
  submit(request: ProposalRequest, options: Required<Abortable> & SubmitOptions): Promise<PublicProposal>;
  close(): Promise<void>;
}

export interface SubmitOptions {
  readonly waitMs: number;
  readonly token?: string;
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
  // This intake takes no plans, so nothing here is partial.
  const outcome = outcomeOf(status as Status) as Exclude<ReturnType<typeof outcomeOf>, 'partial'>;
  return { id, status, final, outcome, replayed, code: code ?? undefined };
}

/** For a key file without a sealing key. Requests go in the clear, and only a proposal's public part comes back. */
export async function openUnsealed(
  options: WireOptions,
  signer: Signer,
  timeoutMs: number,
): Promise<Channel> {
  const open = new Set<Exchange>();
  const wire = await openWire(options, signer, TOPICS.outcomes, ({ value }, codec) => {
    const event = codec.decodeEvent(value);
    for (const exchange of open) exchange.hear(event);
  });
  return {
    async submit(request, { signal, waitMs, token }) {
      if (token !== undefined)
        throw new TypeError('This key file cannot seal, so it cannot carry a token. Create a new key.');
      const deadlineMs = performance.now() + waitMs;
      const exchange = new Exchange(signer, request, signal);
      open.add(exchange);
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
    close: () => wire.close(),
  };
}
