import { hasMoreValuesThan, type HttpFacts } from '@countersign/core';
import { isJSONRPCRequest, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { fetch, type Dispatcher, type RequestInit as FetchInit } from 'undici';
import type { Access } from '../access/access.ts';
import type { AccessCredential } from '../access/schema.ts';
import { factsOf } from '../http/facts.ts';
import type { Headers as HeaderMap } from '../http/headers.ts';
import type { ReplyRoom } from '../reply-room.ts';
import { maxValuesWithin, tooManyValues } from '../size.ts';
import { replacingEventData } from './event-stream.ts';
import { SealedReplies } from './sealed-replies.ts';
import { outgoingCall, roomOfCall, CALL_ID_HEADER } from './call-options.ts';

/** Stands in for the answer to a request whose stream ended without one. */
export const STREAM_LOST = { code: -32000, message: 'The server ended the stream without an answer.' };

const EVENT_STREAM = /^text\/event-stream\b/i;

/** A status other than 2xx. The SDK's own errors drop the headers, and their class varies with them. */
export class HttpStatusError extends Error {
  constructor(
    readonly http: HttpFacts,
    readonly body: string,
    readonly hadSession: boolean,
  ) {
    super(`The MCP server answered ${http.status}. ${body.slice(0, 1000)}`.trim());
  }
}

export function boundedTo(
  maxReplyBytes: number,
  room: ReplyRoom | undefined,
): TransformStream<Uint8Array, Uint8Array> {
  let receivedBytes = 0;
  return new TransformStream({
    async transform(chunk, controller) {
      receivedBytes += chunk.length;
      await room?.whenFree(receivedBytes);
      if (receivedBytes <= maxReplyBytes) controller.enqueue(chunk);
      else controller.error(new Error("The reply is larger than the connection's max_reply."));
    },
  });
}

/** Throws unless a message is fit to be parsed. */
function counted(message: Buffer, maxReplyBytes: number): Buffer {
  if (!hasMoreValuesThan(maxValuesWithin(maxReplyBytes), message)) return message;
  throw new Error(`The reply ${tooManyValues(maxReplyBytes)}.`);
}

/** `fetch` asks for a streamed body only once it has a socket, so until then the call has not left. */
function guardedBody(callId: string, json: string, headers: Headers): RequestInit {
  const { text, beginSending } = outgoingCall(callId, json);
  const bytes = Buffer.from(text);
  headers.delete(CALL_ID_HEADER);
  headers.set('content-length', String(bytes.length));
  const pull = (controller: ReadableStreamDefaultController) => {
    beginSending();
    controller.enqueue(bytes);
    controller.close();
  };
  return { body: new ReadableStream({ pull }, { highWaterMark: 0 }), duplex: 'half' };
}

/** The SDK learns from a refused request which revision of the protocol a server speaks. */
const isNegotiation = (status: number): boolean => status < 500 && ![401, 403, 408, 429].includes(status);

/** Who sends a session's requests. */
export interface Sender {
  readonly access: Access;
  readonly credential: AccessCredential | undefined;
}

/** A `fetch` over the sender's sockets, which follows no redirect. */
export async function fetchAs(
  { access, credential }: Sender,
  url: string | URL,
  init: RequestInit,
): Promise<Response> {
  const dispatcher = access.dispatcherFor(credential) as Dispatcher;
  // Our undici is not the one in Node, whose classes the SDK expects.
  const response = await fetch(url, {
    ...(init as FetchInit),
    dispatcher,
    redirect: 'error',
    credentials: 'omit',
  });
  return new Response(response.body as ReadableStream | null, {
    status: response.status,
    headers: [...response.headers],
  });
}

async function exchange(
  sender: Sender,
  url: string | URL,
  init: RequestInit,
  replies: SealedReplies,
  maxReplyBytes: number,
): Promise<Response> {
  const headers = new Headers(init.headers);
  const authorisation = await sender.access.authorise(sender.credential);
  for (const [name, value] of Object.entries(authorisation.headers)) headers.set(name, value);
  const callId = headers.get(CALL_ID_HEADER);
  const call = callId !== null && guardedBody(callId, init.body as string, headers);
  const room = callId === null ? undefined : roomOfCall(callId);
  const response = await fetchAs(sender, url, { ...init, ...call, headers });
  const { status, ok } = response;
  // A server that offers no stream of its own may refuse the GET for it, whatever the token.
  if (init.method === 'POST') authorisation.noteStatus(status);
  // `fetch` has undone any compression, so the bound is on what we hold.
  const body = response.body?.pipeThrough(boundedTo(maxReplyBytes, room)) ?? null;
  if (ok && body && EVENT_STREAM.test(response.headers.get('content-type') ?? '')) {
    return new Response(
      body.pipeThrough(replacingEventData((data) => replies.seal(counted(data, maxReplyBytes)))),
      response,
    );
  }
  if (init.method !== 'POST') return new Response(body, response);

  const bytes = counted(Buffer.from(await new Response(body).arrayBuffer()), maxReplyBytes);
  if (!call && (ok || isNegotiation(status))) return new Response(body && bytes, response);
  const sealed = ok || status === 400 ? replies.seal(bytes) : undefined;
  if (sealed !== undefined) return new Response(sealed, { headers: { 'content-type': 'application/json' } });
  if (status === 202) return new Response(null, response);
  const http = factsOf({ status, headers: Object.fromEntries(response.headers) });
  throw new HttpStatusError(http, bytes.toString(), headers.has('mcp-session-id'));
}

/** Follows no redirect, bounds each reply, and does not wait on for a server that died while answering. */
export class HttpTransport extends StreamableHTTPClientTransport {
  readonly #replies: SealedReplies;

  constructor(url: URL, headers: HeaderMap, maxReplyBytes: number, sender: Sender) {
    const replies = new SealedReplies();
    super(url, {
      requestInit: { headers },
      fetch: (to, init = {}) => exchange(sender, to, init, replies, maxReplyBytes),
    });
    this.#replies = replies;
  }

  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message) || !message.method.startsWith('tools/'))
      return super.send(message, options);
    this.#replies.expect(message);
    // The client ignores this if the request already has its answer.
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error: STREAM_LOST });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
