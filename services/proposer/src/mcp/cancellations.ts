import { CANCELLATIONS, type CancellationEvent, type Json } from '@countersign/core';
import type { AgentPrincipal } from '@countersign/identity';
import type { Proposer } from '../proposer.ts';

/** Who sent a request. Clients that share a token number their requests alike, and the session tells them apart. */
interface Sender {
  readonly principal: AgentPrincipal;
  readonly session: string | undefined;
}

/** Before revision 2026-07-28 a client cancels by a message of its own, which may reach any instance. */
export class Cancellations {
  private readonly held = new Map<string, Set<AbortController>>();
  readonly stop: () => void;

  constructor(private readonly proposer: Proposer) {
    // The event is not verified. A forged one could only withdraw a proposal, and its agent would be told of that.
    this.stop = proposer.watcher.onEvent(({ type, data }) => {
      if (type === 'CallCancelled') this.abort(data.callId as string);
    });
  }

  private idOf({ principal, session }: Sender, requestId: Json | undefined): string {
    return this.proposer.names.id('call', principal.tokenIds[0], session ?? null, requestId ?? null);
  }

  private abort(callId: string): boolean {
    const calls = this.held.get(callId);
    for (const call of calls ?? []) call.abort();
    return calls !== undefined;
  }

  /** Returns a function to call once the request has been answered. */
  hold(sender: Sender, requestId: Json | undefined, call: AbortController): () => void {
    const callId = this.idOf(sender, requestId);
    const calls = this.held.get(callId) ?? new Set();
    this.held.set(callId, calls.add(call));
    return () => calls.delete(call) && calls.size === 0 && this.held.delete(callId);
  }

  async cancel(sender: Sender, requestId: Json | undefined): Promise<void> {
    const callId = this.idOf(sender, requestId);
    if (this.abort(callId)) return;
    await this.proposer.journal.record(CANCELLATIONS, (): CancellationEvent[] => [
      { type: 'CallCancelled', data: { callId } },
    ]);
  }
}
