import { isJsonObject } from '@countersign/core';
import { Pool } from 'undici';
import { parseAddress } from '../address.ts';
import type { Call, Connector, OpenContext, Send } from '../connector.ts';
import { parseSizeBytes } from '../size.ts';
import { guaranteesOf } from '../steps.ts';
import { answerOf } from './answer.ts';
import { exchange, type NoReply, type Reply } from './exchange.ts';
import { lowerCased, type Headers } from './headers.ts';
import { observationOf } from './reply.ts';
import { conditionFor, encodeBody, renderRequest, type HttpRequest } from './request.ts';
import type { HttpCredential, HttpSettings, HttpStep } from './type.ts';

const MAX_SOCKETS = 256;

function guardsFor({ writes, key, precondition }: Send<HttpCredential>): Headers {
  if (!writes) return {};
  return { 'idempotency-key': key, ...(isJsonObject(precondition) && (precondition as Headers)) };
}

export function openHttp(
  settings: HttpSettings,
  { timeoutMs }: OpenContext,
): Connector<HttpStep, HttpRequest, HttpCredential> {
  const { origin, pathname } = parseAddress(settings.url);
  const base = origin + pathname.replace(/\/$/, '');
  const maxReplyBytes = parseSizeBytes(settings.max_reply);
  // The caller's signal is the only limit on a reply, so that a late answer to a write is still heard.
  const pool = new Pool(origin, {
    connections: MAX_SOCKETS,
    connectTimeout: timeoutMs,
    headersTimeout: 0,
    bodyTimeout: 0,
  });

  async function send(
    request: HttpRequest,
    { credential, signal, holdBack }: Call<HttpCredential> & Pick<Send, 'holdBack'>,
    guards: Headers,
  ): Promise<Reply | NoReply> {
    if (!request.url.startsWith(`${base}/`)) {
      return {
        mayHaveLeft: false,
        error: new Error('The connection no longer has the address that was shown.'),
      };
    }
    const body = encodeBody(request);
    const headers = {
      accept: 'application/json, */*;q=0.5',
      'user-agent': 'countersign',
      ...(body && { 'content-type': body.type }),
      ...request.headers,
      ...lowerCased(credential?.headers),
      ...guards,
    };
    return exchange(
      pool,
      { method: request.method, path: request.url.slice(origin.length), headers, body: body?.text },
      { signal, holdBack, maxReplyBytes, startWithinMs: timeoutMs },
    );
  }

  return {
    prepare: (step, context) => ({
      request: renderRequest(step, context.render, { base, headers: settings.headers }),
      ...guaranteesOf(step, context, conditionFor),
    }),
    observe: async (request, call) => observationOf(await send(request, call, {})),
    apply: async (request, call) => answerOf(request, await send(request, call, guardsFor(call)), call),
    close: () => pool.destroy(),
  };
}
