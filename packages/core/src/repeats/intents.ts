import { streamOf, type AnyStreamKind, type Stream, type StreamKind } from '../log/stream.ts';

interface IntentEvent {
  readonly type: 'OperationAssigned';
  readonly data: { readonly operationId: string };
}

/**
 * An intent is one way to recognise a write that came without a key. Its stream holds the id of the operation that
 * such a write now belongs to.
 */
const INTENTS: StreamKind<string | null, IntentEvent> = {
  name: 'intent',
  signers: { OperationAssigned: ['proposer'] },
  initial: null,
  lastEventSuffices: true,
  evolve: (_, event) => event.data.operationId,
};

export const intentStream = (id: string): Stream<string | null, IntentEvent> => streamOf(INTENTS, id);

export const assignOperation = (recorded: string | null, operationId: string): IntentEvent[] =>
  recorded === operationId ? [] : [{ type: 'OperationAssigned', data: { operationId } }];

export interface CancellationEvent {
  readonly type: 'CallCancelled';
  readonly data: { readonly callId: string };
}

/** Carries an MCP client's cancellation to the instance that holds the call. */
export const CANCELLATIONS = streamOf<null, CancellationEvent>({
  name: 'cancellations',
  signers: { CallCancelled: ['proposer'] },
  initial: null,
  lastEventSuffices: true,
  evolve: () => null,
});

export const INTENT_KINDS: readonly AnyStreamKind[] = [INTENTS, CANCELLATIONS.kind];
