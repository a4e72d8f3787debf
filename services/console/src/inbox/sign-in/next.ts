import { z } from 'zod';
import { QUEUE_PATH } from '../paths.ts';

/** How long someone may take over signing in before we forget where they were going. */
export const SIGN_IN_TIMEOUT_MS = 15 * 60_000;

/** Only a page of the inbox, so that a sign-in can never be made to lead somewhere else. */
export const nextPage = z
  .string()
  .regex(/^\/inbox([/?][!-~]{0,2000})?$/)
  .catch(QUEUE_PATH);
export const nextIn = (query: unknown): string => nextPage.parse((query as { next?: unknown }).next);
