import { verify } from 'node:crypto';
import { intakeSignedBytes, UnreadableMessageError, type IntakeRequest } from '@countersign/bus';
import {
  agentKeyStream,
  hashJson,
  parseJson,
  receiptOf,
  TooManyValuesError,
  type AgentKey,
} from '@countersign/core';
import { publicKeyOf } from '@countersign/log';
import { z } from 'zod';
import type { Proposer } from '../proposer.ts';

const MAX_ID_LENGTH = 128;
const MAX_LIFETIME_MS = 3_600_000;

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
  readonly receipt: string;
  /** The hash to record, followed by the one that was used before the log's names were keyed. */
  readonly requestHashes: readonly string[];
  readonly expiresAtMs: number;
  /** The fields besides the envelope's, as yet unchecked. */
  readonly content: Record<string, unknown>;
}

function parseEnvelope(text: string) {
  try {
    const { logId, id, expiresAtMs, ...content } = envelopeSchema.parse(parseJson(text));
    return { logId, id, expiresAtMs, content };
  } catch (error) {
    if (error instanceof TooManyValuesError)
      throw new UnreadableMessageError('its request holds too many values');
    // The parser's error may quote the request.
    throw new UnreadableMessageError('its request is not plain JSON with `logId`, `id` and `expiresAtMs`');
  }
}

/** What fails here becomes a dead letter: answering it would let anyone append to the log. */
export async function authenticate(
  { logId, names, watcher, world }: Proposer,
  { keyId, request, signature }: IntakeRequest,
): Promise<AuthenticRequest> {
  await watcher.catchUp();
  const key = await watcher.load(agentKeyStream(logId, keyId));
  if (!key) throw new UnreadableMessageError('its key is not registered');
  if (!verify(null, intakeSignedBytes(request), publicKeyOf(key.publicKey), signature))
    throw new UnreadableMessageError('its signature does not match its request');

  const { logId: addressee, id, ...envelope } = parseEnvelope(request);
  if (addressee !== logId) throw new UnreadableMessageError('it is for another log');
  if (envelope.expiresAtMs > world.nowMs() + MAX_LIFETIME_MS)
    throw new UnreadableMessageError('its expiry is more than an hour ahead');
  const asked = [id, envelope.content.proposal ?? null];
  const requestHashes = [names.hash('request', ...asked), ...(names.hasUnkeyedPast ? [hashJson(asked)] : [])];
  return { key, receipt: receiptOf(keyId, id), requestHashes, ...envelope };
}
