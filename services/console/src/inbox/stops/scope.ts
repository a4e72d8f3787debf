import type { Stop } from '@countersign/core';
import { joined, markup, type Content } from '../markup.ts';
import { beginningOf, code } from '../parts/text.ts';
import { STOPS_PATH, withQuery } from '../paths.ts';

/** A target may have 1,024 characters. In the banner and beside other stops, only so many are shown. */
export const BRIEF_LENGTH = 48;

type Scoped = Pick<Stop, 'scope' | 'lacksTarget' | 'lifted'>;

/** For example "Writes with agent `support-bot`". An active stop that has lost its target covers every target. */
export function describeScope(
  { scope: { exact, ...scope }, lacksTarget, lifted }: Scoped,
  maxLength = Infinity,
): Content {
  const label = (field: string) => (field === 'target' && exact ? 'the one target' : field);
  const parts: Content[] = Object.entries<string>(scope).map(([field, value]) => [
    `${label(field)} `,
    value.length > maxLength ? markup`<code>${beginningOf(value, maxLength)}</code>` : code(value),
  ]);
  if (lacksTarget && lifted) parts.push('a target that has been erased');
  return parts.length === 0 ? 'All writes' : ['Writes with ', joined(parts, ' and ')];
}

/** A stop's own page. With the revision of its lifting, the stop is found however long ago that was. */
export const stopPath = ({ stopId }: Stop, query?: Readonly<Record<string, string | undefined>>): string =>
  withQuery(STOPS_PATH, { stop: stopId, ...query });
