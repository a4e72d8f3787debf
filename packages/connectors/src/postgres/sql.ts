/** Comments, quoted text and quoted names, in which `$1`, `;` and brackets mean nothing. */
const QUOTED =
  /--.*|\/\*(?:\/\*[^]*?\*\/|(?!\/\*)[^])*?\*\/|\bE'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|\$([a-z_]\w*|)\$[^]*?\$\1\$/gi;

/** The statement with each comment as spaces and all that is quoted as `"`. Positions stay as they were. */
export const maskQuoted = (sql: string): string =>
  sql.replace(QUOTED, (match) => (/^[-/]/.test(match) ? ' ' : '"').repeat(match.length));

/** The statement without its closing semicolon, so that it can stand inside another. */
export const withoutSemicolon = (sql: string): string =>
  sql.replace(new RegExp(`${QUOTED.source}|;`, 'gi'), (match) => (match === ';' ? '' : match));

/** An INSERT, UPDATE, DELETE or MERGE inside WITH. */
export interface InnerChange {
  /** As it is written, with any quotes. */
  readonly name: string;
  /** The position of its closing bracket. */
  readonly end: number;
  readonly returnsRows: boolean;
}

const WITH_ITEM =
  /(?<![\w$\x80-\uffff"])((?:u&)?"+|[\w$\x80-\uffff]+)\s*(?:\([^()]*\)\s*)?\bas\s*(?:not\s+)?(?:materialized\s*)?\(/gi;
const CHANGE = /^\s*(?:with\b.*\)\s*)?(?:insert|update|delete|merge)\b/is;

/** The text from `start` to the bracket that closes it, without what is inside nested brackets. */
function bracketed(text: string, start: number): { outline: string; end: number } {
  let outline = '';
  let end = start;
  for (let depth = 0; end < text.length; end++) {
    const character = text.charAt(end);
    if (character === ')' && --depth < 0) break;
    if (depth === 0) outline += character;
    if (character === '(') depth++;
  }
  return { outline, end };
}

export function innerChangesOf(sql: string): InnerChange[] {
  const text = maskQuoted(sql);
  return [...text.matchAll(WITH_ITEM)].flatMap(({ 0: head, 1: name = '', index }) => {
    const { outline, end } = bracketed(text, index + head.length);
    if (!CHANGE.test(outline)) return [];
    return [
      { name: sql.slice(index, index + name.length), end, returnsRows: /\breturning\b/i.test(outline) },
    ];
  });
}
