import {
  canonicalJson,
  hasMoreValuesThan,
  isJsonObject,
  MAX_JSON_VALUES,
  type JsonObject,
  type SignedEvent,
} from '@countersign/core';
import intakeRequestV1 from '../../../../schemas/avro/intake-request.v1.json' with { type: 'json' };
import signedEventV1 from '../../../../schemas/avro/signed-event.v1.json' with { type: 'json' };
import { loadFraming, UnreadableMessageError } from './framing.ts';
import { MAX_INTAKE_MESSAGE_BYTES } from './options.ts';

export { UnreadableMessageError };

export const REQUEST_TOO_LARGE = 'its request is over the limit of 4 MiB';

/** What an agent puts on the intake topic. Decoding it proves nothing: its signature is still to be checked. */
export interface IntakeRequest {
  readonly keyId: string;
  /** JSON text, exactly as it was signed. */
  readonly request: string;
  readonly signature: Buffer;
}

/** The bytes that an intake request's Ed25519 signature covers. */
export const intakeSignedBytes = (request: string): Buffer => Buffer.from(`countersign-intake:${request}`);

/** The decoders throw only `UnreadableMessageError`. */
export interface MessageCodec {
  readonly encodeEvent: (event: SignedEvent) => Buffer;
  readonly decodeEvent: (bytes: Uint8Array) => SignedEvent;
  readonly encodeIntake: (request: IntakeRequest) => Buffer;
  readonly decodeIntake: (bytes: Uint8Array) => IntakeRequest;
}

function parseData(text: string): JsonObject {
  if (hasMoreValuesThan(MAX_JSON_VALUES, text))
    throw new UnreadableMessageError('its data holds too many values');
  try {
    const data: unknown = JSON.parse(text);
    if (isJsonObject(data)) return data;
  } catch {
    // The parser's error quotes the text.
  }
  throw new UnreadableMessageError('its data is not a JSON object');
}

export async function loadMessageCodec(): Promise<MessageCodec> {
  const events = await loadFraming<Omit<SignedEvent, 'data'> & { data: string }>(signedEventV1);
  const intake = await loadFraming<IntakeRequest>(intakeRequestV1);
  return {
    encodeEvent: (event) => events.encode({ ...event, data: canonicalJson(event.data) }),
    decodeEvent(bytes) {
      const event = events.decode(bytes);
      return { ...event, data: parseData(event.data) };
    },
    encodeIntake: (request) => intake.encode(request),
    decodeIntake(bytes) {
      if (bytes.length > MAX_INTAKE_MESSAGE_BYTES) throw new UnreadableMessageError(REQUEST_TOO_LARGE);
      return intake.decode(bytes);
    },
  };
}
