/** Replaces the data of server-sent events. `replace` gets its bytes, and returns undefined to keep them. */
export function replacingEventData(
  replace: (data: Buffer) => string | undefined,
): TransformStream<Uint8Array, Uint8Array> {
  // Text is latin1 here, in which each byte is one character and none is lost.
  let unfinished = '';
  let afterReturn = false;
  let data: string[] = [];

  function rewrite(line: string): string {
    const field = /^(?:\xef\xbb\xbf)?data(?:: ?|$)/.exec(line);
    if (field) {
      data.push(line.slice(field[0].length));
      return '';
    }
    if (line !== '' || data.length === 0) return `${line}\n`;
    const replacement = replace(Buffer.from(data.join('\n'), 'latin1'));
    const lines = replacement === undefined ? data : [Buffer.from(replacement).toString('latin1')];
    data = [];
    return `${lines.map((text) => `data: ${text}\n`).join('')}\n`;
  }

  return new TransformStream({
    transform(chunk, controller) {
      const text = Buffer.from(chunk).toString('latin1');
      const lines = (afterReturn ? text.replace(/^\n/, '') : text).split(/\r\n|[\r\n]/);
      afterReturn = text.endsWith('\r');
      lines[0] = unfinished + (lines[0] ?? '');
      unfinished = lines.pop() ?? '';
      controller.enqueue(Buffer.from(lines.map(rewrite).join(''), 'latin1'));
    },
  });
}
