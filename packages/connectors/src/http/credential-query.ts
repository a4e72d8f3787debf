import { unescape } from 'node:querystring';

/** Adds a credential's parameters to a path. They replace any of the same name, such as a link to a next page holds. */
export function withCredentialQuery(
  path: string,
  query: Readonly<Record<string, string>> | undefined,
): string {
  if (!query) return path;
  const [, base = '', given = ''] = /^([^?]*)\??(.*)$/s.exec(path) ?? [];
  const kept = given
    .split('&')
    .filter((pair) => pair !== '' && !Object.hasOwn(query, unescape(pair.replace(/=.*/s, ''))));
  const added = Object.entries(query).map((pair) => pair.map(encodeURIComponent).join('='));
  return `${base}?${[...kept, ...added].join('&')}`;
}
