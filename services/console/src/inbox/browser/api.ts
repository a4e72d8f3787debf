import { pageState } from './dom.ts';

const REPLY_TIMEOUT_MS = 60_000;

export interface ApiRequest {
  readonly path: string;
  /** `POST` unless given. */
  readonly method?: string | undefined;
  /** A string is sent as it is, so that the server sees a repeated key or a number too large to hold. */
  readonly body?: string | object;
}

export interface FieldFault {
  /** The path to the value in the body, with dots: `scope.target`. */
  readonly field: string;
  readonly message: string;
}

export interface Failure {
  /** Only after `unanswered` may the request have been recorded. */
  readonly kind: 'refused' | 'signed-out' | 'unsent' | 'unanswered';
  /** An earlier try of the same request went unanswered. */
  readonly isInDoubt?: boolean;
  /** The cause, for a person to read. */
  readonly message: string;
  readonly code?: string | undefined;
  readonly fields?: readonly FieldFault[] | undefined;
}

export type Answer<Reply> =
  { readonly ok: true; readonly reply: Reply } | { readonly ok: false; readonly failure: Failure };

interface Problem {
  readonly code?: string;
  readonly detail?: string;
  readonly fields?: readonly FieldFault[];
}

const NO_ANSWER: Failure = { kind: 'unanswered', message: 'No answer came.' };

function failureOf(status: number, { code, detail, fields }: Problem): Failure {
  if (status === 401 && pageState().csrf) return { kind: 'signed-out', message: 'Your sign-in had ended.' };
  if (code === 'configuration_inactive')
    return { kind: 'refused', code, message: 'Countersign is not ready. Try again in a moment.' };
  // A proxy that gives up, or a store that fails, may do so after the request was recorded.
  if (status >= 500)
    return code ? { ...NO_ANSWER, code, message: 'Countersign failed to answer.' } : NO_ANSWER;
  const message = fields?.map((fault) => fault.message).join(' ') ?? detail;
  return {
    kind: 'refused',
    code,
    fields,
    message: message ?? `The server refused it, with status ${status}.`,
  };
}

/** Asks the API as the person who is signed in. It never throws, and changes nothing on the page. */
export async function callApi<Reply>({ path, method = 'POST', body }: ApiRequest): Promise<Answer<Reply>> {
  try {
    const response = await fetch(path, {
      method,
      body: typeof body === 'object' ? JSON.stringify(body) : (body ?? null),
      headers: { 'content-type': 'application/json', 'x-csrf-token': pageState().csrf ?? '' },
      signal: AbortSignal.timeout(REPLY_TIMEOUT_MS),
    });
    if (response.ok) return { ok: true, reply: (await response.json()) as Reply };
    const problem = (await response.json().catch(() => ({}))) as Problem;
    return { ok: false, failure: failureOf(response.status, problem) };
  } catch {
    return { ok: false, failure: NO_ANSWER };
  }
}
