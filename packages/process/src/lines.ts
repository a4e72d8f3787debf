const NEWLINE = 0x0a;

/**
 * Splits bytes into lines. A line that passes `maxBytes` is given at once, as far as it has been read, and its
 * rest is skipped. `readline` will not do: it has no bound, and in newer Node it also breaks lines at U+2028.
 */
export async function* linesOf(input: AsyncIterable<Uint8Array>, maxBytes: number): AsyncGenerator<Buffer> {
  const parts: Uint8Array[] = [];
  let lineBytes = 0;
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      if (lineBytes <= maxBytes) {
        parts.push(chunk.subarray(start, end));
        lineBytes += end - start;
        if (newline >= 0 || lineBytes > maxBytes) yield Buffer.concat(parts.splice(0));
      }
      if (newline >= 0) lineBytes = 0;
      start = end + 1;
    }
  }
  if (parts.length > 0) yield Buffer.concat(parts);
}
