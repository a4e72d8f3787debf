const NEWLINE = 0x0a;

/** Splits bytes into lines. One that is too long is given once, cut just past the limit, and never kept whole. */
export async function* linesOf(input: AsyncIterable<Buffer>, maxBytes: number): AsyncIterable<Buffer> {
  let parts: Buffer[] = [];
  let keptBytes = 0;
  const keep = (part: Buffer) => {
    if (keptBytes <= maxBytes) parts.push(part);
    keptBytes += part.length;
  };
  for await (const chunk of input) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      keep(chunk.subarray(start, end));
      yield Buffer.concat(parts);
      [parts, keptBytes, start] = [[], 0, end + 1];
    }
    keep(chunk.subarray(start));
  }
  if (keptBytes > 0) yield Buffer.concat(parts);
}
