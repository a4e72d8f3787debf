import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';

/** The official stdio clients drop the connection at a larger message. */
const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;
/** For the envelope, and the note on what was left out. */
const SPARE_BYTES = 16 * 1024;

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** The start of a text block, within `room` bytes once it is escaped. Any other block is of no use in part. */
function startOf(block: ContentBlock, room: number): ContentBlock[] {
  if (block.type !== 'text') return [];
  for (let { text } = block; text !== '';) {
    const bytes = bytesOf({ type: 'text', text });
    if (bytes <= room) return [{ type: 'text', text }];
    text = text.slice(0, Math.floor((0.9 * text.length * room) / bytes)).replace(/[\ud800-\udbff]$/, '');
  }
  return [];
}

/** Small blocks stay whole, since Countersign's own words about the outcome are among them. */
function cutToFit(content: readonly ContentBlock[], maxBytes: number): ContentBlock[] {
  const sized = content.map((block) => ({ block, bytes: bytesOf(block) + 1, kept: [block] }));
  let room = maxBytes;
  for (const entry of sized.toSorted((one, other) => one.bytes - other.bytes)) {
    if (entry.bytes > room) entry.kept = startOf(entry.block, room);
    room = Math.max(0, room - entry.bytes);
  }
  return sized.flatMap(({ kept }) => kept);
}

/** A result that the client can take. Its structured copy goes first, and only then is the content cut. `path` has all of it. */
export function fitResult(
  result: CallToolResult,
  path: string,
  maxMessageBytes = MAX_MESSAGE_BYTES,
): CallToolResult {
  const maxBytes = maxMessageBytes - SPARE_BYTES;
  if (bytesOf(result) <= maxBytes) return result;
  const { structuredContent: _, ...rest } = result;
  const isWhole = bytesOf(rest) <= maxBytes;
  const loss = isWhole ? 'its structured content is left out' : 'only part of it is shown';
  const text = `The result is too large for one message, so ${loss}. GET ${path} has all of it.`;
  const content = isWhole ? rest.content : cutToFit(rest.content, maxBytes);
  return { ...rest, content: [...content, { type: 'text', text }] };
}
