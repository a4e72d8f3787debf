import type { PostedMessage } from '@countersign/core';
import { DeadlineError, withDeadline } from '@countersign/process';

export const POST_TIMEOUT_MS = 15_000;
/** How long a request that is under way may hold up a shutdown or a reload. */
const STOP_GRACE_MS = 2000;

export interface PostResult {
  /** Null if the endpoint did not answer. */
  readonly status: number | null;
  /** Safe to log and record. An error's message is not, since it may quote the address. */
  readonly word: string;
  readonly retryAfter: string | null;
  readonly isDelivered: boolean;
  /** No further attempt could succeed. */
  readonly isHopeless?: boolean;
  readonly posted?: PostedMessage;
}

interface Request {
  readonly body: string;
  readonly headers: Readonly<Record<string, string>>;
  /** Whether to read the reply's body, as JSON. */
  readonly readsReply?: boolean;
}

/** Sends once, and follows no redirect. Never rejects. */
export async function post(
  url: URL,
  { body, headers, readsReply }: Request,
  stopping: AbortSignal,
): Promise<PostResult & { readonly reply?: unknown }> {
  const interruption = new AbortController();
  let grace: NodeJS.Timeout | undefined;
  const onStop = () => (grace = setTimeout(() => interruption.abort(), STOP_GRACE_MS));
  if (stopping.aborted) onStop();
  stopping.addEventListener('abort', onStop);
  try {
    return await withDeadline(POST_TIMEOUT_MS, async ({ signal }) => {
      const response = await fetch(url, {
        method: 'POST',
        redirect: 'manual',
        headers: { 'content-type': 'application/json', 'user-agent': 'Countersign', ...headers },
        body,
        signal: AbortSignal.any([signal, interruption.signal]),
      });
      const { status, ok: isDelivered } = response;
      const result = {
        status,
        word: String(status),
        retryAfter: response.headers.get('retry-after'),
        isDelivered,
      };
      if (readsReply && isDelivered)
        return { ...result, reply: await response.json().catch(() => undefined) };
      void response.body?.cancel().catch(() => undefined);
      return result;
    });
  } catch (error) {
    const { code = 'unreachable' } = (error as { cause?: { code?: string } }).cause ?? {};
    const word =
      error instanceof DeadlineError ? 'timeout' : interruption.signal.aborted ? 'interrupted' : code;
    return { status: null, word, retryAfter: null, isDelivered: false };
  } finally {
    clearTimeout(grace);
    stopping.removeEventListener('abort', onStop);
  }
}
