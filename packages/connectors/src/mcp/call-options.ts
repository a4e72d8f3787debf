import { randomUUID } from 'node:crypto';
import type { Json } from '@countersign/core';
import type { ReplyRoom } from '../reply-room.ts';
import type { SendGuard } from '../send-guard.ts';
import { stringifyWithNumbers } from '../http/numbers.ts';

/**
 * The SDK passes only headers from a call down to its transport. So this header carries an id by which the
 * transport finds the call's options. It is never sent.
 */
export const CALL_ID_HEADER = 'countersign-call-id';

/** What a transport must know of a tool call. */
interface CallOptions {
  /** To be called just before the call is written. */
  readonly beginSending: SendGuard['beginSending'];
  /** JSON Pointers to the arguments that are sent as numbers. */
  readonly numbers: readonly string[] | undefined;
  /** Present if the reply may be left with the server until there is room for it. */
  readonly room: ReplyRoom | undefined;
}

const optionsByCallId = new Map<string, CallOptions>();

export async function withCallOptions<Value>(
  options: CallOptions,
  call: (headers: Record<string, string>) => Promise<Value>,
): Promise<Value> {
  const id = randomUUID();
  optionsByCallId.set(id, options);
  try {
    return await call({ [CALL_ID_HEADER]: id });
  } finally {
    optionsByCallId.delete(id);
  }
}

export const roomOfCall = (id: string): ReplyRoom | undefined => optionsByCallId.get(id)?.room;

/** The call that the SDK wrote as `json`, as it is to be sent. */
export function outgoingCall(id: string, json: string): Pick<CallOptions, 'beginSending'> & { text: string } {
  const options = optionsByCallId.get(id);
  if (options === undefined) throw new Error('Nobody waits for this call any more.');
  const pointers = options.numbers?.map((pointer) => `/params/arguments${pointer}`);
  return {
    beginSending: options.beginSending,
    text: pointers ? stringifyWithNumbers(JSON.parse(json) as Json, pointers) : json,
  };
}
