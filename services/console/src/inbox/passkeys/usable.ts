import { PASSKEYS, TOKENS, usablePasskeys, type Passkey } from '@countersign/core';
import * as z from 'zod';
import type { ConsoleContext } from '../../context.ts';

/** The page says where it is open only so that we can explain a wrong address. Signatures are checked without it. */
export const pageSchema = z.strictObject({ origin: z.string().max(300) });

export const loadUsable = async ({ reader }: ConsoleContext): Promise<Passkey[]> =>
  usablePasskeys(await reader.load(PASSKEYS), await reader.load(TOKENS));
