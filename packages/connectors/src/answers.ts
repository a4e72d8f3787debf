import type { Answer } from './connector.ts';

export const failed = (code: string, message: string): Answer & { outcome: 'failed' } => ({
  outcome: 'failed',
  code,
  message,
});

/** For a request that may have been acted on. A read has no effect to be in doubt about. */
export const inDoubt = (writes: boolean, message: string, code = 'target_error'): Answer =>
  writes ? { outcome: 'unknown', message } : failed(code, message);

/** The code of a system error, such as `ENOENT`. Unlike its message, it names no address. */
export function codeOf(error: unknown): string | undefined {
  const code = typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}
