import { CONNECTOR_TYPES } from '@countersign/connectors';
import { InputError, type Json } from '@countersign/core';
import { listOf, objectOf, textOf, type ApiDocument } from './document.ts';
import { PLACEHOLDER, type Operation } from './operations.ts';

/** An address from a document has no brace left, so it cannot read a variable. */
export const isUsableAddress = (url: string): boolean =>
  !/[{}]/.test(url) && CONNECTOR_TYPES.http?.settings.safeParse({ url }).success === true;

function addressOf(server: Json): string {
  const { url, variables } = objectOf(server);
  return (textOf(url)?.trim() ?? '/').replace(PLACEHOLDER, (placeholder, name: string) => {
    const { default: usual } = objectOf(objectOf(variables)[name]);
    return typeof usual === 'string' || typeof usual === 'number' ? String(usual) : placeholder;
  });
}

/** The address of each server that offers the operation, without a closing slash. */
export function serversOf({ root }: ApiDocument, { definition, shared }: Operation): string[] {
  const lists = [definition, shared, root].map(({ servers }) => listOf(servers));
  return (lists.find(({ length }) => length > 0) ?? [{}]).map((server) =>
    addressOf(server).replace(/\/$/, ''),
  );
}

/** The first of the items that the most lists hold. */
export function commonest(lists: readonly (readonly string[])[]): string | undefined {
  const counts = new Map<string, number>();
  for (const item of lists.flatMap((list) => [...new Set(list)]))
    counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].toSorted(([, left], [, right]) => right - left)[0]?.[0];
}

/**
 * The connection's `url`. `given` replaces the server's address, but a relative server's path is added to a bare
 * origin. Where the document does not say, the address is left to `variable`.
 */
export function urlFor(server: string, given: string | undefined, variable: string): string {
  const isRelative = !/^([a-z]+:)?\/\/|[{}?#]/i.test(server);
  const base = isRelative ? new URL(server, 'http://host/').pathname.replace(/\/$/, '') : '';
  if (given === undefined) {
    const absolute = server.replace(/^\/\//, 'https://');
    return isUsableAddress(absolute) ? absolute : `\${${variable}}${base}`;
  }
  const [fault] = CONNECTOR_TYPES.http?.settings.safeParse({ url: given }).error?.issues ?? [];
  if (fault) throw new InputError(`--url cannot be used. ${fault.message}`);
  return /^https?:\/\/[^/]+\/?$/i.test(given) ? given.replace(/\/$/, '') + base : given;
}
