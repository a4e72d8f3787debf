import {
  isJSONRPCRequest,
  StreamableHTTPClientTransport,
  type FetchLike,
} from '@modelcontextprotocol/client';
import type { Headers } from '../http/headers.ts';

/** Stands in for the answer to a request whose stream ended without one. */
export const STREAM_LOST = { code: -32000, message: 'The server ended the stream without an answer.' };

function boundedFetch(maxReplyBytes: number): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, { ...init, redirect: 'error' });
    if (response.body === null) return response;
    let receivedBytes = 0;
    const bound = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        receivedBytes += chunk.length;
        if (receivedBytes <= maxReplyBytes) controller.enqueue(chunk);
        else controller.error(new Error("The reply is larger than the connection's max_reply."));
      },
    });
    return new Response(response.body.pipeThrough(bound), response);
  };
}

/** Follows no redirect, bounds each reply, and does not wait on for a server that died while answering. */
export class HttpTransport extends StreamableHTTPClientTransport {
  constructor(url: URL, headers: Headers, maxReplyBytes: number) {
    super(url, { requestInit: { headers }, fetch: boundedFetch(maxReplyBytes) });
  }

  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message) || !message.method.startsWith('tools/'))
      return super.send(message, options);
    // The client ignores this if the request already has its answer.
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error: STREAM_LOST });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
