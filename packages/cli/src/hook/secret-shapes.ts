// What can be told of a text without knowing the format of its file.

/** From the first index up to the second. */
export type Span = readonly [number, number];

/** An `=` with nothing after it may end a line of base64, so there only a name such as `API_KEY` counts. */
const NAME =
  /^\s{0,80}(?:(?:#|;|\/\/) {0,80})?(?:(?:export |- )?(?:["']?[A-Za-z_][\w.-]{0,63}["']? {0,80}(?:= ?(?=[^=])|: |:$)|[A-Z]+_\w{1,63}=$))?/;
const SECRET_NAME = String.raw`(?:secret|token|passw(?:or)?d|(?<!ask)pass|pwd|(?<!\*\.)key|salt|auth|authorization|(?<![a-z])pin)(?:s|_base)?`;
const VALUE = String.raw`("[^"]*"|'[^']*'|[^\s"']*[^\s"',])`;
const NAMED_SECRET = new RegExp(String.raw`${SECRET_NAME}["']? ?[=:] ?(?:(?:Bearer|Basic) )?${VALUE}`, 'dgi');
const SECRET_FLAG = new RegExp(String.raw`--[a-z-]{0,20}${SECRET_NAME}(?:["'], ?| )(?!-)${VALUE}`, 'dgi');
/** YAML's sign that the value is in the lines that follow. */
const OPENS_BLOCK = new RegExp(String.raw`^( *)\S{0,64}${SECRET_NAME}["']?: [|>][+-]?$`, 'i');
const SWITCH = /^["']?(?:true|false|on|off|yes|no|0|1|none|null|read|write|error|warn|info|debug)?["']?,?$/i;
/** The reviewer must see whatever could run. */
const RUNS = /\$[({]|`|^["']?\$[A-Z_]+["']?$/;
const PASSWORD_IN_ADDRESS = /:\/\/[^\s/@:]{0,256}:(?!\d+\/)(\S{1,1024})@/dg;
const BASE64_LINE = /^\s*(?=\S*\d)(?=\S*[a-z])(?=\S*[A-Z])[A-Za-z\d+/]{40,}=*$/;
const REST_OF_BASE64 = /^\s*[A-Za-z\d+/]*=*$/;

/** A long run that mixes letters and digits is seldom anything that a person chose. */
const looksLikeKey = (word: string) => /[a-z\d]{16}/i.test(word) && /\d/.test(word) && /[a-z]/i.test(word);

/** Most lines have no match, and `matchAll` first copies its pattern, which is slow. */
const matchesIn = (line: string, pattern: RegExp) =>
  line.search(pattern) < 0 ? [] : [...line.matchAll(pattern)];

/** A value such as `true` or `"off"`, which is no secret whatever its name. */
export const isSwitch = (value: string): boolean => SWITCH.test(value);

/** The start of a line that only marks a comment or names a setting, such as `# export PORT=`. */
export function nameIn(line: string): string {
  const [name = ''] = NAME.exec(line) ?? [];
  return looksLikeKey(name) ? '' : name;
}

/** A shell would run what follows a `;` or the like. So those signs stay, and so does the start of a command. */
function partsOfValue(line: string, [from, to]: Span): Span[] {
  if (/["']/.test(line[from] ?? '')) return [[from, to]];
  const parts = [...line.slice(from, to).matchAll(/[^;|&<>]+/g)].filter(
    ({ 0: part, index }) => index === 0 || !/^[.~]?\//.test(part),
  );
  const spans = parts.map(({ 0: part, index }): Span => [from + index, from + index + part.length]);
  return /\s/.test(line[to] ?? '') ? spans.slice(0, 1) : spans;
}

function secretsInLine(line: string): Span[] {
  if (BASE64_LINE.test(line)) return [[0, line.length]];
  const spansOf = (pattern: RegExp) =>
    matchesIn(line, pattern)
      .filter(([, value = '']) => !isSwitch(value) && !RUNS.test(value))
      .map(({ indices }) => indices?.[1] as Span);
  const named = OPENS_BLOCK.test(line) ? [] : [...spansOf(NAMED_SECRET), ...spansOf(SECRET_FLAG)];
  // The name of an alias says nothing of its value.
  const aliasEnd = /^\s*alias [^=]*=/.exec(line)?.[0].length;
  const keys = matchesIn(line, /[\w-]{16,}/g).filter(([word]) => looksLikeKey(word));
  return [
    ...named.filter(([from]) => from !== aliasEnd).flatMap((span) => partsOfValue(line, span)),
    ...spansOf(PASSWORD_IN_ADDRESS),
    ...keys.map(({ 0: word, index }): Span => [index, index + word.length]),
  ];
}

/** The secrets in each line. One may go on from the line before, as a private key or a block of YAML does. */
export function secretsIn(lines: readonly string[]): Span[][] {
  let blockIndent: number | undefined;
  return lines.map((line, at): Span[] => {
    const indent = line.search(/\S/);
    if (indent < 0) return [];
    if (blockIndent !== undefined && indent > blockIndent) return [[indent, line.length]];
    blockIndent = OPENS_BLOCK.exec(line)?.[1]?.length;
    const endsBase64 = REST_OF_BASE64.test(line) && BASE64_LINE.test(lines[at - 1] ?? '');
    return endsBase64 ? [[indent, line.length]] : secretsInLine(line);
  });
}
