import type { Result } from '@countersign/core';
import { abortedBy, CountersignError, type Failure } from './error.ts';
import { isObject, stableJson } from './json.ts';
import type { ApiCall } from './types.ts';
import { pause, requireAtLeast } from './waiting.ts';

const DEFAULT_URL = 'http://127.0.0.1:7411';
const DEFAULT_ATTEMPTS = 6;
const DEFAULT_TIMEOUT_MS = 60_000;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 8000;
/** A server that asks for a longer pause gets no retry: the error says how long it asked for. */
const MAX_RETRY_AFTER_MS = 60_000;
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];
/** These judge the request's own text, so no earlier copy of it was taken either. */
export const NEVER_ACCEPTABLE: readonly string[] = ['invalid_request', 'too_large'];
/** The operation exists already, and this reply does not say how it ends. */
const OPERATION_EXISTS = ['duplicate', 'key_conflict', 'revision_conflict'];

export interface HttpOptions {
  /** By default `COUNTERSIGN_URL`, or else `http://127.0.0.1:7411`. */
  readonly url?: string;
  /** By default `COUNTERSIGN_TOKEN`. */
  readonly token?: string;
  /** How often one request is sent before the call fails. By default 6. */
  readonly attempts?: number;
  /** For each attempt, on top of any wait that was asked for. By default a minute. */
  readonly timeoutMs?: number;
  readonly fetch?: typeof fetch;
}

export interface Request extends Omit<ApiCall, 'token'> {
  /** A field that the real reply has, and a proxy's page does not. */
  readonly expects: string;
  /** No earlier call can have asked for the same thing, so a refusal proves that nothing comes of it. */
  readonly isFirst?: boolean;
}

type Attempt = Result<unknown, Omit<Failure, 'outcome'> & { readonly wasRefused: boolean }>;

function parseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !(url.username + url.password + url.search + url.hash))
    return url.href.replace(/\/$/, '');
  throw new TypeError(`Countersign's URL must look like ${DEFAULT_URL}, with no credentials or query.`);
}

function parseRetryAfterMs(header: string | null): number | undefined {
  if (header === null) return undefined;
  const pauseMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(pauseMs) ? undefined : Math.max(pauseMs, 0);
}

function parseObject(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

function readReply({ ok, status, headers }: Response, text: string, expects: string): Attempt {
  const reply = parseObject(text);
  if (ok && expects in reply) return { ok: true, value: reply };
  const facts = { httpStatus: status, retryAfterMs: parseRetryAfterMs(headers.get('retry-after')) };
  const { code, detail } = reply;
  if (typeof code === 'string' && typeof detail === 'string') {
    const wasRefused = status >= 400 && status < 500 && !OPERATION_EXISTS.includes(code);
    return { ok: false, reason: { ...facts, code, message: detail, wasRefused } };
  }
  const message = `The reply (HTTP ${status}) is not Countersign's. Check the URL, and any proxy in between.`;
  return { ok: false, reason: { ...facts, code: 'unreadable_reply', message, wasRefused: false } };
}

export const mayPass = (status?: number): boolean =>
  status === undefined || status >= 500 || status === 408 || status === 429;

const backoffMs = (attempt: number) =>
  Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), MAX_BACKOFF_MS) * (0.5 + Math.random() / 2);

export const tokenIn = ({ token }: HttpOptions): string =>
  (token ?? process.env.COUNTERSIGN_TOKEN ?? '').trim();

/** Goes by what the token says of itself, which only the server can verify. */
export const isHandoff = (token: string): boolean =>
  parseObject(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()).kind === 'handoff';

/** Sends requests that are safe to repeat, and repeats them byte for byte. */
export class Http {
  readonly #url: string;
  readonly #token: string;
  readonly #attempts: number;
  readonly #timeoutMs: number;
  readonly #fetch: typeof fetch;

  constructor(options: HttpOptions) {
    this.#url = parseUrl(options.url ?? process.env.COUNTERSIGN_URL ?? DEFAULT_URL);
    this.#token = tokenIn(options);
    // Checked here, because fetch would quote a malformed token in its error.
    if (!/^[!-~]+$/.test(this.#token))
      throw new TypeError(
        'Pass `token` or set COUNTERSIGN_TOKEN. `countersign token create NAME` prints one.',
      );
    this.#attempts = requireAtLeast(1, 'attempts', options.attempts ?? DEFAULT_ATTEMPTS);
    this.#timeoutMs = requireAtLeast(1, 'timeoutMs', options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    this.#fetch = options.fetch ?? fetch;
  }

  async send<Reply>(request: Request): Promise<Reply> {
    const { signal, key } = request;
    const body = request.body && stableJson(request.body);
    let isUntouched = request.isFirst ?? false;
    for (let count = 1; ; count++) {
      const attempt = await this.#attempt(request, body);
      if (attempt.ok) return attempt.value as Reply;
      const failure = attempt.reason;
      if (signal?.aborted) throw abortedBy(signal, key);
      isUntouched &&= failure.wasRefused;
      const { httpStatus, code, retryAfterMs = 0 } = failure;
      if (count === this.#attempts || !mayPass(httpStatus) || retryAfterMs > MAX_RETRY_AFTER_MS) {
        const isNone = isUntouched || (body !== undefined && NEVER_ACCEPTABLE.includes(code));
        throw new CountersignError({ ...failure, key, outcome: isNone ? 'none' : 'unknown' });
      }
      await pause(retryAfterMs + backoffMs(count), signal);
    }
  }

  async #attempt({ method, path, holdMs = 0, expects, signal }: Request, body?: string): Promise<Attempt> {
    const timeout = AbortSignal.timeout(holdMs + this.#timeoutMs);
    const send = this.#fetch;
    try {
      const response = await send(`${this.#url}${path}${holdMs > 0 ? `?wait=${holdMs / 1000}` : ''}`, {
        method,
        body,
        headers: {
          authorization: `Bearer ${this.#token}`,
          ...(body && { 'content-type': 'application/json' }),
        },
        redirect: 'manual',
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      return readReply(response, await response.text(), expects);
    } catch (cause) {
      const { code = 'no reply' } = Object((cause as Error | undefined)?.cause) as { code?: string };
      const message = `Countersign at ${this.#url} did not answer (${timeout.aborted ? 'timed out' : code}).`;
      return {
        ok: false,
        reason: { code: 'unreachable', message, cause, wasRefused: NEVER_CONNECTED.includes(code) },
      };
    }
  }
}
