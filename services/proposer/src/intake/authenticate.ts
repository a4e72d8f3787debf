import { verify } from 'node:crypto';
import {
  ANSWER_KEY_BYTES,
  intakeSignedBytes,
  openRequest,
  REQUEST_TOO_LARGE,
  UnreadableMessageError,
  type IntakeRequest,
} from '@countersign/bus';
import {
  agentKeyStream,
  fail,
  hashJson,
  ok,
  parseJson,
  receiptOf,
  TooManyValuesError,
} from '@countersign/core';
import type { AgentKey, Json, Result } from '@countersign/core';
import { BODY_TOO_LARGE, MAX_BODY_BYTES, parseBody, refusalForError } from '@countersign/http';
import { publicKeyOf } from '@countersign/log';
import { turnToWorkOn } from '@countersign/process';
import * as z from 'zod';
import type { Proposer } from '../proposer.ts';

const MAX_ID_LENGTH = 128;
const MAX_LIFETIME_MS = 3_600_000;
/** As much as Node takes of an HTTP request's headers. */
const MAX_HEAD_BYTES = 16 * 1024;
/** Tells a sealed request from another without parsing either. */
const SEALED = /^\s*\{\s*"sealed"\s*:\s*"([\w.-]*)"\s*\}\s*$/;

/**
 * The fields that are needed to answer a request at all. The others are checked later, when a fault in them can be
 * reported in an answer.
 */
const envelopeSchema = z.looseObject({
  logId: z.string(),
  id: z.string().min(1).max(MAX_ID_LENGTH),
  expiresAtMs: z.int(),
});

export interface AuthenticRequest {
  readonly key: AgentKey;
  readonly id: string;
  readonly receipt: string;
  readonly expiresAtMs: number;
  /** The fields besides the envelope's, as yet unchecked. */
  readonly content: Record<string, unknown>;
}

export interface UnsealedRequest extends AuthenticRequest {
  readonly isSealed: false;
  /** The hash to record, followed by the one that was used before the log's names were keyed. */
  readonly requestHashes: readonly string[];
}

export interface SealedRequest extends AuthenticRequest {
  readonly isSealed: true;
  readonly answerKey: Buffer;
  readonly body: Result<Json | undefined>;
}

function parseEnvelope(parse: () => unknown) {
  try {
    const { logId, id, expiresAtMs, ...content } = envelopeSchema.parse(parse());
    return { logId, id, expiresAtMs, content };
  } catch (error) {
    if (error instanceof TooManyValuesError)
      throw new UnreadableMessageError('its request holds too many values');
    // The parser's error may quote the request.
    throw new UnreadableMessageError(
      'its request is not plain JSON with `logId`, `id` and a whole number in `expiresAtMs`',
    );
  }
}

function readEnvelope({ logId, world }: Proposer, key: AgentKey, parse: () => unknown): AuthenticRequest {
  const { logId: addressee, ...envelope } = parseEnvelope(parse);
  if (addressee !== logId) throw new UnreadableMessageError('it is for another log');
  if (envelope.expiresAtMs > world.nowMs() + MAX_LIFETIME_MS)
    throw new UnreadableMessageError('its expiry is more than an hour ahead');
  return { key, receipt: receiptOf(key.keyId, envelope.id), ...envelope };
}

function readUnsealed(proposer: Proposer, key: AgentKey, text: string): UnsealedRequest {
  if (Buffer.byteLength(text) > MAX_BODY_BYTES) throw new UnreadableMessageError(REQUEST_TOO_LARGE);
  const { names } = proposer;
  const request = readEnvelope(proposer, key, () => parseJson(text));
  const asked = [request.id, request.content.proposal ?? null];
  const requestHashes = [names.hash('request', ...asked), ...(names.hasUnkeyedPast ? [hashJson(asked)] : [])];
  return { isSealed: false, requestHashes, ...request };
}

/** A body is read as HTTP reads it, and what is wrong with it can be answered. */
function readBody(bytes: Buffer): Result<Json | undefined> {
  try {
    return bytes.length > MAX_BODY_BYTES ? fail(BODY_TOO_LARGE) : ok(parseBody(bytes));
  } catch (error) {
    return fail(refusalForError(error));
  }
}

async function readSealed(proposer: Proposer, key: AgentKey, sealed: string): Promise<SealedRequest> {
  const { head, body } = await openRequest(sealed, proposer.findSealingKey);
  if (head.length > MAX_HEAD_BYTES) throw new UnreadableMessageError('its head is over the limit of 16 KiB');
  const request = readEnvelope(proposer, key, () => parseBody(head));
  const { keyId, answerKey: encodedKey, ...content } = request.content;
  // Otherwise any agent could sign what another had sealed, and so use the token in it.
  if (keyId !== key.keyId) throw new UnreadableMessageError('it was sealed for another key than signed it');
  const answerKey = Buffer.from(typeof encodedKey === 'string' ? encodedKey : '', 'base64url');
  // A sender whose library cannot take its own key could never open the answer to a write that has run.
  if (answerKey.length !== ANSWER_KEY_BYTES || answerKey.toString('base64url') !== encodedKey)
    throw new UnreadableMessageError('its `answerKey` is not 32 bytes in base64url without padding');
  if (request.expiresAtMs <= proposer.world.nowMs()) throw new UnreadableMessageError('it has expired');
  await turnToWorkOn(body.length);
  return { isSealed: true, ...request, content, answerKey, body: readBody(body) };
}

/** What fails here becomes a dead letter: answering it would let anyone append to the log. */
export async function authenticate(
  proposer: Proposer,
  { keyId, request, signature }: IntakeRequest,
): Promise<UnsealedRequest | SealedRequest> {
  const { logId, watcher } = proposer;
  await watcher.catchUp();
  const key = await watcher.load(agentKeyStream(logId, keyId));
  if (!key) throw new UnreadableMessageError('its key is not registered');
  if (!verify(null, intakeSignedBytes(request), publicKeyOf(key.publicKey), signature))
    throw new UnreadableMessageError('its signature does not match its request');
  await turnToWorkOn(request.length);
  const sealed = SEALED.exec(request)?.[1];
  return sealed === undefined ? readUnsealed(proposer, key, request) : readSealed(proposer, key, sealed);
}
