import { isJsonObject, type Json, type JsonObject } from '@countersign/core';
import type { Dispatcher } from 'undici';
import { codeOf } from '../answers.ts';
import { exchange, type Reply } from '../http/exchange.ts';
import { factsOf, retryAfterMsOf } from '../http/facts.ts';
import { describeTlsFault, describeWithCauses } from '../network.ts';
import { AccessError, accessErrorIn } from './errors.ts';
import { lifeOf, type Token } from './lifetime.ts';
import { isSecureAddress, SECURE_RULE } from './schema.ts';

const MAX_REPLY_BYTES = 256 * 1024;
const MAX_RETRY_AFTER_MS = 5 * 60_000;
/** The codes of RFC 6749 and RFC 8707. Anything else might hold an echo, and is left to the detail. */
const KNOWN_ERROR =
  /^(invalid_(request|client|grant|scope|target)|unauthorized_client|unsupported_grant_type|access_denied)$/;

export interface TokenClient {
  readonly tokenUrl: string;
  readonly id: string;
  readonly secret?: string;
  readonly auth: 'basic' | 'post';
}

export interface TokenCall {
  readonly dispatcher: Pick<Dispatcher, 'dispatch'>;
  readonly timeoutMs: number;
  /** Is told each secret before anything else can see it. */
  readonly conceal: (secret: string) => void;
}

export interface Grant {
  readonly token: Token;
  readonly refreshToken?: string;
}

/** The token endpoint answered, and gave no token. */
export class TokenRefusal extends AccessError {
  readonly status: number;
  readonly error: Json | undefined;

  constructor(reply: Reply, fields: JsonObject) {
    const { error } = fields;
    // A token endpoint that is part of an API words its errors as the rest of that API does.
    const description = fields.error_description ?? fields.detail ?? fields.message;
    const { status } = reply;
    const code = typeof error === 'string' && KNOWN_ERROR.test(error) ? ` (${error})` : '';
    const waitMs = retryAfterMsOf(factsOf(reply), Date.now());
    super(`No token could be had: the token endpoint answered ${status}${code}, with no usable token.`, {
      // Cutting these short could leave half of an echoed secret, which would not be recognised.
      detail: [code === '' && error, description]
        .filter(Boolean)
        .map((words) => (typeof words === 'string' ? words : JSON.stringify(words)))
        .filter((words) => words.length <= 2000)
        .join(': '),
      retryAfterMs: waitMs && Math.min(waitMs, MAX_RETRY_AFTER_MS),
    });
    this.status = status;
    this.error = error;
  }
}

function fieldsOf({ body, headers }: Reply): JsonObject {
  const text = body.ok ? body.value.toString().trim() : '';
  try {
    const json = JSON.parse(text) as Json;
    return isJsonObject(json) ? json : {};
  } catch {
    const isForm = String(headers['content-type']).startsWith('application/x-www-form-urlencoded');
    return isForm ? Object.fromEntries(new URLSearchParams(text)) : {};
  }
}

function noAnswer(error: unknown): AccessError {
  const why =
    accessErrorIn(error)?.summary ??
    describeTlsFault(error, 'the token endpoint') ??
    `The token endpoint did not answer (${codeOf(error) ?? 'time-out'}).`;
  const detail = describeWithCauses(error).replace(why, '').trim();
  return new AccessError(`No token could be had. ${why}`, { detail });
}

/**
 * Asks for a token, once. `openid-client` and the MCP SDK refuse replies that real servers give, such as one with no
 * `token_type`, and a refused reply to a refresh would lose the only copy of the next refresh token.
 */
export async function requestToken(
  { tokenUrl, id, secret, auth }: TokenClient,
  fields: Readonly<Record<string, string | undefined>>,
  { dispatcher, timeoutMs, conceal }: TokenCall,
): Promise<Grant> {
  if (!isSecureAddress(tokenUrl))
    throw new AccessError("The token endpoint's address cannot be used.", { detail: SECURE_RULE });
  const basic = auth === 'basic' && secret && btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`);
  if (basic) conceal(basic);
  const form = Object.entries({ ...fields, ...(!basic && { client_id: id, client_secret: secret }) });
  const { origin, pathname, search } = new URL(tokenUrl);
  const askedAtMs = Date.now();
  const reply = await exchange(
    dispatcher,
    {
      origin,
      path: pathname + search,
      method: 'POST',
      headers: {
        accept: 'application/json',
        'content-type': 'application/x-www-form-urlencoded',
        'user-agent': 'countersign',
        ...(basic && { authorization: `Basic ${basic}` }),
      },
      body: new URLSearchParams(form.filter((field): field is [string, string] => !!field[1])).toString(),
    },
    { signal: AbortSignal.timeout(timeoutMs), maxReplyBytes: MAX_REPLY_BYTES, startWithinMs: timeoutMs },
  );
  if (!reply.ok) throw noAnswer(reply.reason.error);

  const given = fieldsOf(reply.value);
  const [value, refreshToken] = [given.access_token, given.refresh_token].map((text) => {
    if (typeof text !== 'string' || text === '') return undefined;
    conceal(text);
    return text;
  });
  if (reply.value.status >= 300 || value === undefined || !/^[\x21-\x7e]+$/.test(value))
    throw new TokenRefusal(reply.value, given);
  return { token: { value, ...lifeOf(given.expires_in, askedAtMs) }, refreshToken };
}
