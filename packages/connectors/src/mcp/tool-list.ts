import { canonicalJson, hashJson, isJsonArray, isJsonObject, mapSchemas } from '@countersign/core';
import type { Json, JsonObject } from '@countersign/core';
import { specTypeSchemas, type Client, type Tool } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { LastingError } from '../answers.ts';

/** The largest delay that a timer takes. It switches the SDK's own time-out off in favour of a signal. */
export const NO_TIMEOUT_MS = 2 ** 31 - 1;
const MAX_PAGES = 200;

/** The SDK's own schema refuses a whole page over one odd tool. */
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** A tool that breaks the protocol's rules is kept as it came, since it may work all the same. */
function toolIn(entry: unknown): Tool[] {
  const { value = entry } = specTypeSchemas.Tool['~standard'].validate(entry) as { value?: unknown };
  return typeof (value as Partial<Tool> | null)?.name === 'string' ? [value as Tool] : [];
}

/** Every page of the list as it is now, whatever the server says about caching it. */
export async function currentTools(client: Client, signal: AbortSignal): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const pages: Tool[][] = [];
  for (let cursor: string | undefined; pages.length < MAX_PAGES;) {
    const request = { method: 'tools/list', ...(cursor !== undefined && { params: { cursor } }) };
    const page = await client.request(request, pageSchema, { signal, timeout: NO_TIMEOUT_MS });
    const tools = page.tools.flatMap(toolIn);
    // Some servers ignore the cursor, and send their one page again.
    if (page.nextCursor === cursor && JSON.stringify(tools) === JSON.stringify(pages.at(-1)))
      return pages.flat();
    pages.push(tools);
    if (page.nextCursor == null) return pages.flat();
    cursor = page.nextCursor;
  }
  throw new LastingError(`The server's list of tools has more than ${MAX_PAGES} pages.`);
}

/** The order of these lists means nothing, and a server that builds one from a set gives another in each process. */
const UNORDERED = ['required', 'enum', 'type', 'anyOf', 'oneOf', 'allOf'];

const sorted = (value: Json): Json =>
  isJsonArray(value)
    ? value
        .map((item) => [canonicalJson(item), item] as const)
        .sort(([left], [right]) => Number(left > right) - Number(left < right))
        .map(([, item]) => item)
    : value;

function inOneOrder(keywords: JsonObject): JsonObject {
  const entries = Object.entries(keywords).map(([keyword, value]): [string, Json] => {
    if (UNORDERED.includes(keyword)) return [keyword, sorted(value)];
    if (!['dependentRequired', 'dependencies'].includes(keyword) || !isJsonObject(value))
      return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, names]) => [name, sorted(names)]))];
  });
  return Object.fromEntries(entries);
}

function ordered<Schema>(schema: Schema): Schema {
  // A reference into a list of alternatives goes by position, so there the order does mean something.
  const isByPosition = /"\$ref":"[^"]*\/(any|one|all)Of\/\d/.test(JSON.stringify(schema ?? null));
  const rewrite = (keywords: JsonObject) => {
    const { anyOf, oneOf, allOf, ...others } = keywords;
    return { ...keywords, ...inOneOrder(isByPosition ? others : keywords) };
  };
  return mapSchemas(schema as Json, rewrite) as Schema;
}

/**
 * The hash that the first release pinned. Icons and `_meta` are left out: they say nothing of what a tool does, and may
 * differ by request.
 */
export const verbatimHashOf = ({
  name,
  title,
  description,
  inputSchema,
  outputSchema,
  annotations,
}: Tool): string => hashJson({ name, title, description, inputSchema, outputSchema, annotations });

/** What an approval pins of a tool. */
export const hashOf = (tool: Tool): string =>
  verbatimHashOf({
    ...tool,
    inputSchema: ordered(tool.inputSchema),
    outputSchema: ordered(tool.outputSchema),
  });
