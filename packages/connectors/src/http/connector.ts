import { isJsonObject, ok } from '@countersign/core';
import { Pool } from 'undici';
import { codeOf, failed, LastingError } from '../answers.ts';
import type { Call, Connector, OpenContext, Send } from '../connector.ts';
import { CONCURRENT_CALLS, poolSizeFor, sharingReads } from '../limits.ts';
import { takeRoom } from '../reply-room.ts';
import { parseSizeBytes } from '../size.ts';
import { guaranteesOf } from '../steps.ts';
import { HttpAddress } from './addressing.ts';
import { answerOf } from './answer.ts';
import { contentOf, weightOfReply, type ContentResult } from './content.ts';
import { exchange } from './exchange.ts';
import { lowerCased, type Headers } from './headers.ts';
import { observationOf } from './observation.ts';
import { readAllPages } from './pages.ts';
import { conditionFor, encodeBody, renderRequest, type HttpRequest } from './request.ts';
import type { HttpCredential, HttpSettings, HttpStep } from './schema.ts';

/** A target that closes one idle connection often closes several. */
const MAX_TRIES_OF_A_GET = 3;
const CLOSED = new Set<string | undefined>(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE']);
const MOVED = 'The connection no longer has the address that was shown.';

type HttpCall = Call<HttpCredential> & Pick<Send, 'holdBack'>;

const guardsFor = ({ headers }: HttpRequest, { key, precondition }: Send<HttpCredential>): Headers => ({
  'idempotency-key': headers?.['idempotency-key'] ?? key,
  ...(isJsonObject(precondition) && (precondition as Headers)),
});

export function openHttp(
  settings: HttpSettings,
  { timeoutMs, written }: OpenContext,
): Connector<HttpStep, HttpRequest, HttpCredential> {
  const address = new HttpAddress(settings, written);
  const { origin, real } = address;
  const maxReplyBytes = parseSizeBytes(settings.max_reply);
  // Only the caller's signal limits the wait for a reply, so that a late answer to a write is still recorded.
  const openPool = () =>
    new Pool(origin, {
      connections: poolSizeFor(CONCURRENT_CALLS.http),
      connectTimeout: timeoutMs,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  // Writes that hang must leave sockets for reading.
  const [readPool, writePool] = [openPool(), openPool()];
  const inTurn = sharingReads(CONCURRENT_CALLS.http);

  function toSend(shown: HttpRequest): HttpRequest | undefined {
    const request = address.filledIn(shown);
    return request.url.startsWith(`${real.base}/`) ? request : undefined;
  }

  async function sendOnce(
    pool: Pool,
    request: HttpRequest,
    { credential, signal, holdBack, room }: HttpCall,
    guards?: Headers,
  ): Promise<ContentResult> {
    const body = encodeBody(request);
    const headers = {
      accept: 'application/json, */*;q=0.5',
      'user-agent': 'countersign',
      ...(body && { 'content-type': body.type }),
      ...request.headers,
      ...lowerCased(credential?.headers),
      ...guards,
    };
    const reply = await exchange(
      pool,
      { method: request.method, path: request.url.slice(origin.length), headers, body: body?.bytes },
      {
        signal,
        holdBack,
        maxReplyBytes,
        room: pool === readPool ? room : undefined,
        startWithinMs: timeoutMs,
      },
    );
    if (!reply.ok) return reply;
    await takeRoom({ room, signal }, weightOfReply(reply.value, maxReplyBytes));
    return ok(contentOf(reply.value, maxReplyBytes));
  }

  /** A target may close an idle connection just as it is reused. A GET that only reads can safely go again. */
  async function ask(request: HttpRequest, call: HttpCall): Promise<ContentResult> {
    for (let tries = 1; ; tries++) {
      const reply = await sendOnce(readPool, request, call);
      const wasClosed = !reply.ok && reply.reason.mayHaveBeenSent && CLOSED.has(codeOf(reply.reason.error));
      if (!wasClosed || request.method !== 'GET' || tries === MAX_TRIES_OF_A_GET) return reply;
    }
  }

  const read = (request: HttpRequest, call: HttpCall) =>
    inTurn(call, () =>
      readAllPages(request, {
        base: real.base,
        maxBytes: maxReplyBytes,
        ask: (url) => ask(Object.assign({}, request, { url }), call),
      }),
    );

  return {
    prepare: (step, context) => ({
      request: renderRequest(step, context, address.shown),
      ...guaranteesOf(step, context, conditionFor),
    }),
    async observe(shown, call) {
      const request = toSend(shown);
      if (!request) throw new LastingError(MOVED);
      return observationOf(request, await read(request, call));
    },
    async apply(shown, send) {
      const request = toSend(shown);
      if (!request) return failed('target_unreachable', `${MOVED} Nothing was sent.`);
      const reply = await (send.writes
        ? sendOnce(writePool, request, send, guardsFor(request, send))
        : read(request, send));
      return answerOf(request, reply, send);
    },
    async close() {
      await Promise.all([readPool.destroy(), writePool.destroy()]);
    },
  };
}
