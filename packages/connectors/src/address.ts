import * as z from 'zod';
import { LastingError } from './answers.ts';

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
  if (!isPlainAddress(text)) throw new LastingError(`The connection's url cannot be used. ${ADDRESS_RULE}`);
  return new URL(text);
}

/**
 * An address as requests show it, with no closing slash. The origin is always given. A path that takes anything
 * from the environment keeps its `${NAME}`, since many services put a key there.
 */
export function showAddress(filled: string, written: string): string {
  const { origin, pathname } = parseAddress(filled);
  const trim = (text: string) => text.replace(/\/$/, '');
  const literalEnd = written.replace(/^.*\$\{\w+\}/s, '');
  const literalPath = new URL(origin + literalEnd.replace(/^[^/]*/, '')).pathname;
  if (literalEnd === written || trim(literalPath) === trim(pathname)) return origin + trim(pathname);
  const afterScheme = trim(written.replace(/^https?:\/\//i, ''));
  const writtenPath = afterScheme.replace(/^[^/]*/, '');
  return origin + (writtenPath.includes('${') ? writtenPath : `/${afterScheme}`);
}
