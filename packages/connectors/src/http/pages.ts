import { isJsonArray, isJsonObject, ok, type Json } from '@countersign/core';
import { maxValuesWithin, tooManyValues } from '../size.ts';
import { TOO_LARGE, type Content, type ContentResult } from './content.ts';
import type { HttpRequest } from './request.ts';

export const MAX_PAGES = 100;
const ADVICE = 'Narrow the request, or give the step "one_page: true" if a part is enough';

const LINK = /<([^<>]*)>((?:[^"<]|"[^"]*")*)/g;
const RELATIONS = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i;

/** The reference that a `Link` header gives as `rel="next"` (RFC 8288). */
export function nextLinkOf(header = ''): string | undefined {
  for (const [, reference, parameters = ''] of header.matchAll(LINK)) {
    const [, quoted, unquoted] = RELATIONS.exec(parameters) ?? [];
    if ((quoted ?? unquoted ?? '').toLowerCase().split(/\s+/).includes('next')) return reference;
  }
  return undefined;
}

/** A page is a list, or an object around one list. An object with an `id` is a record, whatever lists it has. */
function listOf(page: Json): { name?: string; items: readonly Json[] } | undefined {
  if (isJsonArray(page)) return { items: page };
  if (!isJsonObject(page) || 'id' in page) return undefined;
  const lists = Object.entries(page).flatMap(([name, items]) =>
    isJsonArray(items) ? [{ name, items }] : [],
  );
  return lists.length === 1 ? lists[0] : undefined;
}

/**
 * Joins the lists of two pages. Other members come from the later page, since its `has_more` is the current one.
 */
function join(earlier: Json, later: Json): Json | undefined {
  const [first, second] = [listOf(earlier), listOf(later)];
  if (!first || !second || first.name !== second.name) return undefined;
  const items = first.items.concat(second.items);
  return isJsonObject(later) && second.name !== undefined ? { ...later, [second.name]: items } : items;
}

interface Pager {
  /** No page is asked for outside this address, since the credential goes with each. */
  readonly base: string;
  readonly maxBytes: number;
  readonly ask: (url: string) => Promise<ContentResult>;
}

const isUsablePage = ({ http, flaw }: Content) =>
  http.status < 300 && http.status !== 202 && flaw === undefined;

/** Reads a reply and the pages that its `Link` header leads to. A list that cannot be had whole is a flaw. */
export async function readAllPages(
  request: HttpRequest,
  { base, maxBytes, ask }: Pager,
): Promise<ContentResult> {
  const firstReply = await ask(request.url);
  if (!firstReply.ok || !isUsablePage(firstReply.value) || request.one_page) return firstReply;
  const first = firstReply.value;
  const flawed = (flaw: string, isLost?: boolean) =>
    ok<Content>({ http: first.http, value: null, flaw, isLost });
  const partial = (reason: string) => flawed(`is one page of several, and ${reason}. ${ADVICE}`);

  let [whole, url] = [first, request.url];
  for (let count = 1; ; count++) {
    const link = nextLinkOf(whole.http.headers.link);
    if (link === undefined) {
      const isUnaskedPart = whole.http.status === 206 && count === 1 && request.headers?.range === undefined;
      return isUnaskedPart ? flawed(`is only a part of what was asked for. ${ADVICE}`) : ok(whole);
    }
    if (request.method !== 'GET' || !listOf(whole.value))
      return partial('only the pages of a list that is read with get are followed');
    if (count === MAX_PAGES) return partial(`at most ${MAX_PAGES} are read`);
    url = URL.canParse(link, url) ? new URL(link, url).href.replace(/#.*/s, '') : '';
    if (!url.startsWith(`${base}/`)) return partial("the next lies outside the connection's url");

    const reply = await ask(url);
    if (!reply.ok) return reply;
    const page = reply.value;
    if (page.flaw !== undefined && page.http.status < 300) return flawed(page.flaw, page.isLost);
    if (!isUsablePage(page))
      return flawed(`lacks page ${count + 1}, which was answered with ${page.http.status}`, true);
    const value = join(whole.value, page.value);
    if (value === undefined) return flawed(`has a page ${count + 1} that does not go on with the list`, true);
    const sizeBytes = (whole.sizeBytes ?? 0) + (page.sizeBytes ?? 0);
    if (sizeBytes > maxBytes) return flawed(TOO_LARGE);
    const valueCount = (whole.valueCount ?? 0) + (page.valueCount ?? 0);
    if (valueCount > maxValuesWithin(maxBytes)) return flawed(tooManyValues(maxBytes));
    // One page's ETag is not the state of the list.
    const { etag, ...headers } = page.http.headers;
    const longNumbers = [...(whole.longNumbers ?? []), ...(page.longNumbers ?? [])];
    whole = { http: { status: first.http.status, headers }, value, sizeBytes, valueCount, longNumbers };
  }
}
