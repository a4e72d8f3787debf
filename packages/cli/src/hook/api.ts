import type { IncomingMessage } from 'node:http';
import type { ProposalView } from '@countersign/http';
import { messageOf } from './refusal.ts';

/** A server that is up answers within this, on top of any wait that it was asked for. */
const ANSWER_MS = 15_000;

/** A refusal by the server, or no answer at all, in which case `status` is 0. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string | undefined;
  readonly proposal: ProposalView | undefined;

  constructor(message: string, status = 0, problem: { code?: string; proposal?: ProposalView } = {}) {
    super(message);
    this.status = status;
    this.code = problem.code;
    this.proposal = problem.proposal;
  }
}

export const mayPass = (error: unknown): boolean =>
  error instanceof ApiError && [0, 429, 502, 503, 504].includes(error.status);

export interface ApiCall {
  readonly body?: object;
  readonly waitSeconds?: number;
  readonly signal?: AbortSignal;
}

/** Uses `node:http`, because loading `fetch` takes longer than all the rest of the hook. */
function exchange(url: URL, token: string, { body, waitSeconds = 0, signal }: ApiCall) {
  const { request } = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  const headers = { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) };
  const options = { method: body ? 'POST' : 'GET', headers, signal, timeout: waitSeconds * 1000 + ANSWER_MS };
  return new Promise<{ status: number; text: string }>((resolve, reject) => {
    const outgoing = request(url, options, (response: IncomingMessage) => {
      const chunks: Buffer[] = [];
      response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', reject);
      response.on('end', () =>
        resolve({ status: response.statusCode ?? 0, text: Buffer.concat(chunks).toString() }),
      );
    });
    outgoing
      .on('error', reject)
      .on('timeout', () => outgoing.destroy(new Error('it did not answer in time')));
    outgoing.end(body && JSON.stringify(body));
  });
}

export async function callApi<Reply>(
  origin: string,
  token: string,
  path: string,
  call: ApiCall,
): Promise<Reply> {
  const url = new URL(`${origin}/v1/${path}${call.waitSeconds ? `?wait=${call.waitSeconds}` : ''}`);
  const { status, text } = await exchange(url, token, call).catch((error: unknown) => {
    call.signal?.throwIfAborted();
    throw new ApiError(`Countersign cannot be reached at ${origin} (${messageOf(error)}). Is it running?`);
  });
  let reply: { code?: string; detail?: string };
  try {
    reply = { ...(JSON.parse(text) as object) };
  } catch {
    throw new ApiError(`${origin} answered ${status}, but not as Countersign does.`, status);
  }
  if (status === 200 || status === 201) return reply as Reply;
  const advice = status === 401 ? ' `countersign init --for AGENT` gives the hook a new token.' : '';
  throw new ApiError(
    `Countersign answered ${reply.code ?? status}: ${reply.detail ?? ''}${advice}`,
    status,
    reply,
  );
}
