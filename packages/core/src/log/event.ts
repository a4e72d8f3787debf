import { sign, type KeyObject } from 'node:crypto';
import { canonicalJson, hashJson, sha256, type Json, type JsonObject } from '../values/json.ts';

export const FORMAT_VERSION = 1;

export const SERVICES = ['proposer', 'policy', 'approval', 'executor', 'projector'] as const;
export type ServiceName = (typeof SERVICES)[number];

/** `admin` is the command line on the host: it issues tokens and activates configurations. */
export const SIGNERS = [...SERVICES, 'admin'] as const;
export type SignerName = (typeof SIGNERS)[number];

/** All that is public about an event. This is what topics carry. */
export interface SignedEvent {
  readonly format: number;
  readonly logId: string;
  readonly stream: string;
  /** Zero-based place in the stream. */
  readonly revision: number;
  /** A random UUID, new for each attempt to append, so that two contenders can never both win. */
  readonly id: string;
  readonly type: string;
  readonly timeMs: number;
  readonly keyId: string;
  readonly previousHash: string | null;
  readonly data: JsonObject;
  readonly payloadHash: string | null;
  /** Ed25519 over the event's hash, in base64url. */
  readonly signature: string;
}

/** The private part of an event. The salt keeps its hash from confirming a guess. */
export interface Payload {
  readonly salt: string;
  readonly value: Json;
}

/** `payload` is missing when the event has none, or it was erased or left out. */
export interface StoredEvent {
  readonly event: SignedEvent;
  readonly payload?: Payload;
}

export interface SigningKey {
  readonly id: string;
  readonly signer: SignerName;
  readonly privateKey: KeyObject;
}

export interface TrustedKey {
  readonly signer: SignerName;
  readonly publicKey: KeyObject;
}

/** The root of trust. It is kept outside the store, so writing to the store cannot extend it. */
export interface Keyring {
  readonly logId: string;
  readonly keys: ReadonlyMap<string, TrustedKey>;
}

/** Where a stream ends. A stream with no events has no head. */
export interface StreamHead {
  readonly revision: number;
  readonly hash: string;
}

export const hashPayload = (payload: Payload): string => sha256(payload.salt + canonicalJson(payload.value));

export function hashEvent(event: Omit<SignedEvent, 'signature'>): string {
  const { format, logId, stream, revision, id, type, timeMs, keyId, previousHash, data, payloadHash } = event;
  // Already in the canonical order, which saves sorting them.
  return hashJson({
    data,
    format,
    id,
    keyId,
    logId,
    payloadHash,
    previousHash,
    revision,
    stream,
    timeMs,
    type,
  });
}

// The prefix keeps a signature on an event from passing for one on a token, or the reverse.
export const signedBytesOf = (hash: string): Buffer => Buffer.from(`countersign-event:${hash}`);

interface UnsignedEvent {
  readonly logId: string;
  readonly stream: string;
  readonly after: StreamHead | undefined;
  readonly id: string;
  readonly type: string;
  readonly timeMs: number;
  readonly data: JsonObject;
  readonly payload?: Payload;
}

export function signEvent(draft: UnsignedEvent, key: SigningKey): { stored: StoredEvent; head: StreamHead } {
  const { logId, stream, after, id, type, timeMs, data, payload } = draft;
  const event = {
    format: FORMAT_VERSION,
    logId,
    stream,
    id,
    type,
    timeMs,
    data,
    revision: after ? after.revision + 1 : 0,
    keyId: key.id,
    previousHash: after?.hash ?? null,
    payloadHash: payload ? hashPayload(payload) : null,
  };
  const hash = hashEvent(event);
  const signed = Object.assign(event, {
    signature: sign(null, signedBytesOf(hash), key.privateKey).toString('base64url'),
  });
  return {
    stored: payload ? { event: signed, payload } : { event: signed },
    head: { revision: event.revision, hash },
  };
}
