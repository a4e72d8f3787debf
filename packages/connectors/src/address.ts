import { z } from 'zod';

const ADDRESS_RULE = 'Write an http:// or https:// address with no user name, password, query or fragment.';

function isPlainAddress(text: string): boolean {
  if (!URL.canParse(text) || /[?#]/.test(text)) return false;
  const { protocol, username, password } = new URL(text);
  return ['http:', 'https:'].includes(protocol) && username === '' && password === '';
}

/** An address that reads the environment can only be checked once that is filled in, by `parseAddress`. */
export const addressSchema = z
  .string()
  .refine((text) => text.includes('${') || isPlainAddress(text), ADDRESS_RULE);

export function parseAddress(text: string): URL {
  if (!isPlainAddress(text)) throw new Error(`The connection's url cannot be used. ${ADDRESS_RULE}`);
  return new URL(text);
}
