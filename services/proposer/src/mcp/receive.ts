import { fail, invalidRequest, isJsonObject, MESSAGE_END_BYTES, ok, weightOf } from '@countersign/core';
import { InputError, replyRefusing, type Json, type Refusal } from '@countersign/core';
import { BODY_TOO_LARGE, MAX_BODY_BYTES, refusalForError, sendProblem, type Server } from '@countersign/http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SentArguments, splitArguments } from './sent-arguments.ts';

/** Of a message without a tool's arguments. The SDK checks all of that against its schemas. */
const MAX_ENVELOPE_WEIGHT = 1024 * 1024;
const UNCOUNTED_ENVELOPE_WEIGHT = 4096;
const LARGE_ENVELOPE: Refusal = {
  code: 'too_large',
  message: "Apart from a tool's arguments, a message may be about 1 MiB.",
};
/** A message that is too large is read up to here, without being kept, so that it can be refused under its id. */
const MAX_SKIMMED_BYTES = 4 * MAX_BODY_BYTES;

/** A copy of both ends, which lets the rest be freed. */
const endsOf = (bytes: Buffer): Buffer =>
  bytes.length <= 2 * MESSAGE_END_BYTES
    ? bytes
    : Buffer.concat([bytes.subarray(0, MESSAGE_END_BYTES), bytes.subarray(-MESSAGE_END_BYTES)]);

/** Clients take any status but 200 for a broken transport, so a request is refused in a reply under its id. */
function refuse(reply: FastifyReply, ends: Buffer, refusal: Refusal): FastifyReply {
  const answer = replyRefusing(ends, refusal);
  return answer.id === null ? sendProblem(reply, refusal) : reply.send(answer);
}

export function isWorthSkimming({ headers }: FastifyRequest): boolean {
  const bytes = Number(headers['content-length']);
  return bytes > MAX_BODY_BYTES && bytes <= MAX_SKIMMED_BYTES;
}

export async function refuseAsTooLarge(reply: FastifyReply): Promise<FastifyReply> {
  let ends: Buffer = Buffer.alloc(0);
  for await (const chunk of reply.request.raw) ends = endsOf(Buffer.concat([ends, chunk as Buffer]));
  return refuse(reply, ends, BODY_TOO_LARGE);
}

function countedArguments(
  args: Json | undefined,
  release: () => void,
  envelopeWeight: number,
  reply: FastifyReply,
) {
  const sent = new SentArguments(args, () => {
    // The SDK keeps the rest of the message until the call ends.
    if (envelopeWeight <= UNCOUNTED_ENVELOPE_WEIGHT || reply.raw.destroyed) release();
  });
  if (reply.raw.destroyed) release();
  else reply.raw.once('close', () => sent.isInUse || release());
  return sent;
}

async function parse({ bodies }: Server, reply: FastifyReply) {
  const parsed = await bodies.parse(reply).catch((error: unknown) => {
    if (error instanceof InputError) return fail(refusalForError(error));
    throw error;
  });
  if (!parsed.ok) return parsed;
  const { value, release } = parsed.value;
  // A batch would be many calls for the price of one request, and MCP has dropped them.
  const { rest, args } = isJsonObject(value) ? splitArguments(value) : {};
  const weight = weightOf(rest);
  if (!rest || weight > MAX_ENVELOPE_WEIGHT) {
    release();
    return fail(rest ? LARGE_ENVELOPE : invalidRequest('Send one JSON-RPC message in each request.'));
  }
  return ok({ body: rest, sentArguments: countedArguments(args, release, weight, reply) });
}

/**
 * Parses the message, and keeps it counted against its agent for as long as it is in memory. If it cannot be taken,
 * this answers it, and gives nothing.
 */
export async function receive(server: Server, reply: FastifyReply) {
  const ends = endsOf((reply.request.body as Buffer | undefined) ?? Buffer.alloc(0));
  const parsed = await parse(server, reply);
  if (parsed.ok) return parsed.value;
  // Overload keeps its status, which tells a client when to try again.
  if (parsed.reason.code === 'overloaded') sendProblem(reply, parsed.reason);
  else refuse(reply, ends, parsed.reason);
  return undefined;
}
