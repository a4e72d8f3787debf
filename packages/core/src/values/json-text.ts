// Scans of JSON text that build nothing, and take linear time whether or not the text is valid.

const [QUOTE, COMMA, BACKSLASH, SPACE] = [0x22, 0x2c, 0x5c, 0x20];
const isOpener = (code: number) => code === 0x5b || code === 0x7b;
const isCloser = (code: number) => code === 0x5d || code === 0x7d;

/** The place just past the string that starts at `start`. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end + 1;
  }
  return text.length;
}

/** Every object, list, string, number, boolean and null counts as one. Keys do not count. */
export function countValues(json: string | Buffer): number {
  // JSON's punctuation is ASCII, so bytes need no decoding.
  const text = typeof json === 'string' ? json : json.toString('latin1');
  let count = 1;
  for (let at = 0, previous = SPACE; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    if (code === COMMA || (isOpener(previous) && !isCloser(code))) count++;
    if (code === QUOTE) at = endOfString(text, at) - 1;
    previous = code;
  }
  return count;
}

/** A text that is too short to hold so many is not scanned. */
export const hasMoreValuesThan = (maxValues: number, json: string | Buffer): boolean =>
  json.length >= 2 * maxValues && countValues(json) > maxValues;

const TOKEN_START = /["{}[\]]|-?\d[\d.eE+-]*/g;

/** Calls `visit` with each bracket, each number, and each string with its quotes. */
export function forEachToken(text: string, visit: (token: string, end: number) => void): void {
  for (let end = 0; ;) {
    TOKEN_START.lastIndex = end;
    const match = TOKEN_START.exec(text);
    if (!match) return;
    const isString = match[0] === '"';
    end = isString ? endOfString(text, match.index) : TOKEN_START.lastIndex;
    visit(isString ? text.slice(match.index, end) : match[0], end);
  }
}

export function isColonNext(text: string, from: number): boolean {
  let at = from;
  while (text.charCodeAt(at) <= SPACE) at++;
  return text[at] === ':';
}
