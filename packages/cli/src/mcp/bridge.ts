import {
  decodeUtf8,
  InputError,
  invalidRequest,
  isJsonObject,
  messageOf,
  parseJson,
} from '@countersign/core';
import { replyRefusing, type JsonObject } from '@countersign/core';
import { linesOf } from '@countersign/process';
import {
  isJSONRPCRequest,
  ProtocolErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import type { JSONRPCMessage, JSONRPCRequest } from '@modelcontextprotocol/client';
import { request } from '../remote.ts';

/** The gateway's limit. It hangs up on a larger body, which would look like a lost connection. */
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
/**
 * We read longer lines than the gateway accepts, so that a call which is too large can be refused under its own id.
 */
const MAX_LINE_BYTES = 4 * MAX_MESSAGE_BYTES;
const LOST =
  'The connection to Countersign was lost. A call may have been recorded; an identical one will join it.';

const write = (message: object) => void process.stdout.write(`${JSON.stringify(message)}\n`);

function looselyParsed(text: unknown): JsonObject {
  try {
    const value: unknown = JSON.parse(String(text));
    return isJsonObject(value) ? value : {};
  } catch {
    return {};
  }
}

/** The gateway's own JSON-RPC error, or one made from its problem or from the failure to reach it. */
function errorFor(failure: unknown): object {
  const { error, code, detail } = looselyParsed(failure instanceof SdkHttpError && failure.data.text);
  if (isJsonObject(error)) return error;
  const isProblem = typeof code === 'string' && typeof detail === 'string';
  return { code: ProtocolErrorCode.InternalError, message: isProblem ? `${code}: ${detail}` : LOST };
}

/** The SDK's stdio transport would round a number before the gateway could refuse it. */
function parseLine(line: Buffer): JsonObject {
  if (line.length > MAX_MESSAGE_BYTES) throw new InputError('A message may be at most 4 MiB.');
  const message = parseJson(decodeUtf8(line));
  if (!isJsonObject(message)) throw new InputError('Send one JSON-RPC message on each line.');
  return message;
}

/** Passes messages between stdio and `/mcp` unchanged, so both speak every revision that the gateway does. */
class Bridge {
  private readonly open = new Map<unknown, { readonly method: string; readonly abandon: AbortController }>();

  constructor(private readonly gateway: StreamableHTTPClientTransport) {
    gateway.onmessage = (message) => this.fromGateway(message);
  }

  fromClient(line: Buffer): void {
    let message: JsonObject;
    try {
      message = parseLine(line);
    } catch (error) {
      write(replyRefusing(line, invalidRequest(messageOf(error))));
      return;
    }
    // The gateway keeps no session and asks nothing, so only requests have anything to tell it.
    if (isJSONRPCRequest(message)) {
      this.forward(message);
    } else if (message.method === 'notifications/cancelled' && isJsonObject(message.params)) {
      this.open.get(message.params.requestId)?.abandon.abort();
      this.open.delete(message.params.requestId);
    } else if ('id' in message && 'method' in message) {
      const error = {
        code: ProtocolErrorCode.InvalidRequest,
        message: 'This is not a JSON-RPC 2.0 request.',
      };
      write({ jsonrpc: '2.0', id: message.id, error });
    }
  }

  private forward(message: JSONRPCRequest): void {
    const { id, method } = message;
    const call = { method, abandon: new AbortController() };
    this.open.set(id, call);
    const failUnlessAnswered = (failure?: unknown) => {
      if (this.open.get(id) !== call) return;
      this.open.delete(id);
      write({ jsonrpc: '2.0', id, error: errorFor(failure) });
    };
    this.gateway
      .send(message, { requestSignal: call.abandon.signal, onRequestStreamEnd: failUnlessAnswered })
      .catch(failUnlessAnswered);
  }

  private fromGateway(message: JSONRPCMessage): void {
    if ('result' in message && this.open.get(message.id)?.method === 'initialize')
      this.gateway.setProtocolVersion(String(message.result.protocolVersion));
    if ('method' in message || this.open.delete(message.id)) write(message);
  }
}

export async function runBridge(): Promise<void> {
  // A wrong address or token is told at once, in the words that every other command uses.
  const { url, body } = await request('/v1/actions');
  await body?.cancel();
  const headers = { authorization: `Bearer ${process.env.COUNTERSIGN_TOKEN?.trim() ?? ''}` };
  const endpoint = new URL('../mcp', url);
  const wait = process.env.COUNTERSIGN_MCP_WAIT?.trim();
  if (wait) endpoint.searchParams.set('wait', wait);
  const gateway = new StreamableHTTPClientTransport(endpoint, {
    requestInit: { headers, redirect: 'error' },
  });
  const bridge = new Bridge(gateway);
  await gateway.start();
  for await (const line of linesOf(process.stdin, MAX_LINE_BYTES)) {
    if (line.toString().trim() !== '') bridge.fromClient(line);
  }
  await gateway.close();
}
