import { fail, isJsonObject, ok } from '@countersign/core';
import { untilAborted } from '@countersign/process';
import { Access, type Authorisation } from '../access/access.ts';
import { codeOf, failed, LastingError } from '../answers.ts';
import type { Call, Connector, OpenContext, Send } from '../connector.ts';
import { CONCURRENT_CALLS, sharingReads } from '../limits.ts';
import { takeRoom } from '../reply-room.ts';
import { withSendGuard } from '../send-guard.ts';
import { parseSizeBytes } from '../size.ts';
import { guaranteesOf } from '../steps.ts';
import { HttpAddress } from './addressing.ts';
import { answerOf } from './answer.ts';
import { contentOf, weightOfReply, type ContentResult } from './content.ts';
import { withCredentialQuery } from './credential-query.ts';
import { exchange } from './exchange.ts';
import type { Headers } from './headers.ts';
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

/** Stops waiting once the request is held back or abandoned. */
function unlessHeldBack<Value>(call: HttpCall, pending: Promise<Value>): Promise<Value> {
  // If the request is held back already, nothing else would hear of a failure.
  pending.catch(() => undefined);
  return withSendGuard(call, ({ signal }) => untilAborted(signal, () => pending));
}

export function openHttp(
  settings: HttpSettings,
  context: OpenContext,
): Connector<HttpStep, HttpRequest, HttpCredential> {
  const { timeoutMs, written } = context;
  const address = new HttpAddress(settings, written);
  const { origin, real } = address;
  const maxReplyBytes = parseSizeBytes(settings.max_reply);
  // Each has sockets of its own, so that writes that hang leave some for reading.
  const [reading, writing] = [new Access(settings, context, 'read'), new Access(settings, context, 'write')];
  const inTurn = sharingReads(CONCURRENT_CALLS.http);

  function toSend(shown: HttpRequest): HttpRequest | undefined {
    const request = address.filledIn(shown);
    return request.url.startsWith(`${real.base}/`) ? request : undefined;
  }

  async function sendOnce(
    access: Access,
    request: HttpRequest,
    call: HttpCall,
    guards?: Headers,
  ): Promise<ContentResult> {
    const { credential, signal, holdBack, room } = call;
    // The wait for a token and the wait for a socket share one time-out, which is all that the lease allows for.
    const startByMs = performance.now() + timeoutMs;
    let authorisation: Authorisation;
    try {
      const given = access.authorise(credential);
      authorisation = given instanceof Promise ? await unlessHeldBack(call, given) : given;
    } catch (error) {
      return fail({ mayHaveBeenSent: false, error });
    }
    const body = encodeBody(request);
    const path = withCredentialQuery(request.url.slice(origin.length), credential?.query);
    const headers = {
      accept: 'application/json, */*;q=0.5',
      'user-agent': 'countersign',
      ...(body && { 'content-type': body.type }),
      ...request.headers,
      ...authorisation.headers,
      ...guards,
    };
    const reply = await exchange(
      access.dispatcherFor(credential),
      { origin, method: request.method, path, headers, body: body?.bytes },
      {
        signal,
        holdBack,
        maxReplyBytes,
        room: access === reading ? room : undefined,
        startWithinMs: Math.max(0, startByMs - performance.now()),
      },
    );
    if (!reply.ok) return reply;
    authorisation.noteStatus(reply.value.status);
    await takeRoom({ room, signal }, weightOfReply(reply.value, maxReplyBytes));
    return ok(contentOf(reply.value, maxReplyBytes));
  }

  /** A target may close an idle connection just as it is reused. A GET that only reads can safely go again. */
  async function ask(request: HttpRequest, call: HttpCall): Promise<ContentResult> {
    for (let tries = 1; ; tries++) {
      const reply = await sendOnce(reading, request, call);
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
    prepare: (step, given) => ({
      request: renderRequest(step, given, address.shown),
      ...guaranteesOf(step, given, conditionFor),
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
        ? sendOnce(writing, request, send, guardsFor(request, send))
        : read(request, send));
      return answerOf(request, reply, send);
    },
    async close() {
      await Promise.all([reading.close(), writing.close()]);
    },
  };
}
