import type { JsonObject } from '../json.ts';
import { hashedId } from '../names.ts';
import { isFinal, type Proposal } from '../operation/proposal.ts';
import { streamOf, type AnyStreamKind, type Stream, type StreamKind } from '../stream.ts';

/** The tool that the MCP gateway offers beside an agent's actions. */
export const WAIT_TOOL = 'countersign_wait';

export interface IntentEvent {
  readonly type: 'OperationAssigned';
  readonly data: { readonly operationId: string };
}

/** MCP calls carry no key. One stream for each distinct write names the operation that it now stands for. */
export const INTENTS: StreamKind<string | null, IntentEvent> = {
  name: 'intent',
  signers: { OperationAssigned: ['proposer'] },
  initial: null,
  lastEventSuffices: true,
  evolve: (_, event) => event.data.operationId,
};

export const INTENT_KINDS: readonly AnyStreamKind[] = [INTENTS];

export const intentStream = (
  logId: string,
  { originHash, action, args }: { originHash: string; action: string; args: JsonObject },
): Stream<string | null, IntentEvent> =>
  streamOf(INTENTS, hashedId(logId, 'intent', originHash, action, args));

export type Joining = 'joins' | 'joins_unless_overwritten' | 'is_new';

/** What a repeat of a write means, as far as the earlier proposal alone can say. */
export function joiningOf({ status, updatedAtMs }: Proposal, nowMs: number, windowMs: number): Joining {
  if (!isFinal(status)) return 'joins';
  if (nowMs - updatedAtMs >= windowMs) return 'is_new';
  if (status === 'executed') return 'joins_unless_overwritten';
  return status === 'rejected' ? 'joins' : 'is_new';
}
