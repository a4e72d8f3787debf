import * as z from 'zod';

export type Headers = Readonly<Record<string, string>>;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

/** These frame the request or carry its guarantees, so only the connector sets them. */
const RESERVED = new Set([
  'connection',
  'content-length',
  'expect',
  'host',
  'idempotency-key',
  'if-match',
  'if-none-match',
  'keep-alive',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);
const SECRET = new Set(['authorization', 'proxy-authorization']);

function reasonToRefuseName(name: string, shown: boolean): string | undefined {
  if (!HEADER_NAME.test(name)) return 'This is not a header name. Use letters, digits and hyphens.';
  if (RESERVED.has(name.toLowerCase())) return `Countersign sets ${name} itself. Remove it.`;
  if (shown && SECRET.has(name.toLowerCase())) {
    return `Headers here are shown and recorded. Move ${name} to the connection's read and write blocks.`;
  }
  return undefined;
}

const headersSchema = (shown: boolean) =>
  z.record(z.string(), z.string()).superRefine((headers, context) => {
    for (const name of Object.keys(headers)) {
      const message = reasonToRefuseName(name, shown);
      if (message !== undefined) context.addIssue({ code: 'custom', path: [name], message });
    }
  });

export const plainHeadersSchema = headersSchema(true);
export const credentialHeadersSchema = headersSchema(false);

export const isHeaderValue = (value: string): boolean => HEADER_VALUE.test(value);

/** With names in one case, a header that is spread later replaces an earlier one. */
export const lowerCased = (headers: Headers = {}): Headers =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
