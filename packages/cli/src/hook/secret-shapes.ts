// What can be told of a line without knowing the format of its file.

/** From the first index up to the second. */
export type Span = readonly [number, number];

/** An `=` with nothing after it may end a line of base64, so there only a name such as `API_KEY` counts. */
const NAME =
  /^\s{0,80}(?:export |- )?(?:["']?[A-Za-z_][\w.-]{0,63}["']? {0,80}(?:= ?(?=[^=])|: |:$)|[A-Z]+_\w{1,63}=$)/;
const NAMED_SECRET =
  /(?:secret|token|passw(?:or)?d|(?<!ask)pass|pwd|key|salt|(?<![a-z])pin)["']? ?[=:] ?("[^"]*"|'[^']*'|[^\s"',]+)/dgi;
/** The reviewer must see whatever could run, or is only a setting, such as `id-token: write`. */
const NO_SECRET = /\$[({]|`|^[^"'].*[;|&<>]|^["']?(?:true|false|read|write|none|\$[A-Z_]+)?["']?$/;
const PASSWORD_IN_ADDRESS = /:\/\/[^\s/@:]{0,256}:([^\s/]{1,1024})@/dg;
const BASE64_LINE = /^\s*(?=\S*\d)(?=\S*[a-z])(?=\S*[A-Z])[A-Za-z\d+/]{40,}=*$/;

/** A long run that mixes letters and digits is seldom anything that a person chose. */
const looksLikeKey = (word: string) => /[a-z\d]{16}/i.test(word) && /\d/.test(word) && /[a-z]/i.test(word);

/** The start of a line that only names a setting, such as `export PORT=`. Empty if there is none. */
export function nameIn(line: string): string {
  const [name = ''] = NAME.exec(line) ?? [];
  return looksLikeKey(name) ? '' : name;
}

export function secretsIn(line: string): Span[] {
  if (BASE64_LINE.test(line)) return [[0, line.length]];
  const values = [...line.matchAll(NAMED_SECRET), ...line.matchAll(PASSWORD_IN_ADDRESS)]
    .filter(([, value = '']) => !NO_SECRET.test(value))
    .flatMap(({ indices }) => indices?.slice(1) ?? []);
  const keys = [...line.matchAll(/[\w-]{16,}/g)].filter(([word]) => looksLikeKey(word));
  return [...values, ...keys.map(({ 0: word, index }): Span => [index, index + word.length])] as Span[];
}
