// Of a message that is too large to keep, only its two ends are kept. A server writes the id at one of them.

const END_BYTES = 100;

const VERSION = String.raw`(?:"jsonrpc":"2\.0",)?`;
const ID = String.raw`"id":"?(\d+)"?`;
const REPLY_HEAD = new RegExp(String.raw`^\{${VERSION}(?:${ID},)?${VERSION}"(?:result|error)":`);
const REPLY_TAIL = new RegExp(String.raw`,${ID}(?:,"jsonrpc":"2\.0")?\}$`);

const compact = (bytes: Buffer) => bytes.toString('latin1').replace(/\s/g, '');

export function endsOf(parts: readonly Buffer[]): Buffer[] {
  const bytes = Buffer.concat(parts);
  return bytes.length <= 2 * END_BYTES
    ? [bytes]
    : [Buffer.concat([bytes.subarray(0, END_BYTES), bytes.subarray(-END_BYTES)])];
}

/** The id of the request that a message answers. Undefined if it is no reply, or its ends do not show the id. */
export function idAtEnds(message: Buffer): number | undefined {
  const start = REPLY_HEAD.exec(compact(message.subarray(0, END_BYTES)));
  const id = start && (start[1] ?? REPLY_TAIL.exec(compact(message.subarray(-END_BYTES)))?.[1]);
  return id ? Number(id) : undefined;
}
