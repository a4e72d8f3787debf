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
}

/** Sends once, follows no redirect and reads no body. Never rejects. */
export async function post(
  url: URL,
  { body, headers }: { readonly body: string; readonly headers: Readonly<Record<string, string>> },
  stopping: AbortSignal,
): Promise<PostResult> {
  const interruption = new AbortController();
  let grace: NodeJS.Timeout | undefined;
  const onStop = () => (grace = setTimeout(() => interruption.abort(), STOP_GRACE_MS));
  if (stopping.aborted) onStop();
  stopping.addEventListener('abort', onStop);
  try {
    const response = await withDeadline(POST_TIMEOUT_MS, ({ signal }) =>
      fetch(url, {
        method: 'POST',
        redirect: 'manual',
        headers: { 'content-type': 'application/json', 'user-agent': 'Countersign', ...headers },
        body,
        signal: AbortSignal.any([signal, interruption.signal]),
      }),
    );
    void response.body?.cancel().catch(() => undefined);
    const { status } = response;
    return { status, word: String(status), retryAfter: response.headers.get('retry-after') };
  } catch (error) {
    const { code = 'unreachable' } = (error as { cause?: { code?: string } }).cause ?? {};
    const word =
      error instanceof DeadlineError ? 'timeout' : interruption.signal.aborted ? 'interrupted' : code;
    return { status: null, word, retryAfter: null };
  } finally {
    clearTimeout(grace);
    stopping.removeEventListener('abort', onStop);
  }
}
