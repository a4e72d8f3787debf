// A configuration as the log keeps it: entry by entry, and without secrets. It is made from the parsed content, so
// comments never reach the log.
import type { Configuration } from '@countersign/config';
import { isJsonArray, isJsonObject, REDACTED } from '@countersign/core';
import type { ConfigurationPart, Json, JsonObject, Names } from '@countersign/core';
import { pace } from '@countersign/process';
import { isSecretName, looksLikeKey, MIN_SECRET_LENGTH } from '@countersign/targets';

export const MAX_PART_LENGTH = 256 * 1024;
/** Aliases can make a configuration far larger than its file. */
const MAX_KEPT_LENGTH = 16 * 1024 * 1024;

const ONLY_VARIABLES = /^(?:(?:Bearer|Basic|Token) )?(?:\$\{\w+\}[ :]?)*$/i;
const WORD = /[\w-]{16,}/g;
const PASSWORD_IN_ADDRESS = /(?<=:\/\/[^\s/@:]{0,256}:)[^\s/]{1,1024}(?=@)/g;
/** As in `--token=abc`, `?api_key=abc`, `Password=abc;` and `X-Api-Key: abc`. */
const NAMED_VALUE = /(?<![\w-])([\w-]{1,64})(=|: )((?:Bearer |Basic )?[^\s&;=]+)/g;
const AFTER_SCHEME = /(?<=\b(?:Bearer|Basic) )[\w.~+/-]{6,}=*/g;

type Path = readonly string[];

/** Any header, query or variable can carry a secret, also as a program's flag. */
const CARRIERS = new Set(['headers', 'query', 'env', '--header', '-H', '--env', '-e']);
const QUERY_VALUE = /(?<=[?&][^\s?&=]{1,64}=)[^\s&#]+/g;

const isCarried = ([section, , ...keys]: Path) =>
  section === 'connections' && keys.some((key) => CARRIERS.has(key));

/** Whatever is typed in these places is secret, whatever it is called. */
function isCredential([section, , key, inner]: Path): boolean {
  if (section === 'notifications') return key === 'url';
  if (section !== 'connections') return false;
  return key === 'read' || key === 'write' || (key === 'proxy' && inner !== 'url');
}

/** These values are sent somewhere. Elsewhere a name such as `key` or `session` is a setting of ours, or an argument's. */
function isSent(path: Path): boolean {
  const [section, , key] = path;
  if (section !== 'actions') return section === 'connections' || section === 'notifications';
  return key === 'observe' ? path.length > 5 : (key === 'apply' || key === 'reconcile') && path.length > 4;
}

/** Maps each text and number. In a list, a flag names the value that follows it. */
function mapLeaves(value: Json, path: Path, map: (leaf: string | number, path: Path) => Json): Json {
  if (isJsonArray(value)) {
    const nameAfter = (item: Json | undefined) =>
      typeof item === 'string' && /^-[\w-]+$/.test(item) ? item : '';
    return value.map((item, index) => mapLeaves(item, [...path, nameAfter(value[index - 1])], map));
  }
  if (isJsonObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, mapLeaves(item, [...path, key], map)]),
    );
  return typeof value === 'string' || typeof value === 'number' ? map(value, path) : value;
}

const isLetOfOneText = (path: Path, text: string) =>
  (path[0] === 'let' || path[2] === 'let') && /^\s*('[^']*'|"[^"]*")\s*$/.test(text);

const isNamedSecret = (path: Path) => isSecretName(path.findLast(Boolean) ?? '');

/** The secrets that are typed into credentials. The same text may stand elsewhere too, as through an alias. */
function typedSecretsOf({ connections = null }: JsonObject, isSecret: (path: Path) => boolean): string[] {
  const found = new Set<string>();
  mapLeaves(connections, ['connections'], (leaf, path) => {
    const text = String(leaf);
    if (isCredential(path) && isSecret(path) && !text.includes('${'))
      found.add(text.replace(/^(Bearer|Basic|Token) /i, ''));
    return leaf;
  });
  return [...found]
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .sort((left, right) => right.length - left.length);
}

/** Whether a kept text has a mark or a fingerprint in the place of something. */
export const holdsMark = (kept: string): boolean => /\]#[\da-f]{12}/.test(kept);

/** A mark's digits are a keyed hash, so a secret's change shows and no guess at it can be tested. */
function concealerFor({ written, document }: Configuration, names: Names): (value: Json, path: Path) => Json {
  const mark = (text: string) => `${REDACTED}#${names.hash('configuration', text).slice(0, 12)}`;
  const isLiteral = (text: string) => !ONLY_VARIABLES.test(text) && !text.includes('{{');
  const named = typedSecretsOf(written, isNamedSecret);
  // A value under a harmless name may be a common word, which must stay readable in a rule.
  const carried = typedSecretsOf(written, (path) => isNamedSecret(path) || isCarried(path));
  const { agents, actions, connections, policy } = document;
  // Events hold these names anyway, and an imported one can look like a key.
  const publicNames = new Set([
    ...[agents, actions, connections].flatMap((section) => Object.keys(section)),
    ...policy.map(({ name }) => name),
  ]);
  const concealWithin = (text: string, path: Path) =>
    (isSent(path) ? carried : named)
      .reduce((rest, secret) => rest.replaceAll(secret, () => mark(secret)), text)
      .replace(PASSWORD_IN_ADDRESS, (found) => (isLiteral(found) ? mark(found) : found))
      .replace(NAMED_VALUE, (found, name: string, sign: string, value: string) =>
        (isSent(path) || (sign === '=' && text.includes('?'))) && isSecretName(name) && isLiteral(value)
          ? name + sign + mark(value)
          : found,
      )
      .replace(QUERY_VALUE, (found) =>
        path[0] === 'connections' && isLiteral(found) && !found.startsWith(REDACTED) ? mark(found) : found,
      )
      .replace(AFTER_SCHEME, (found) => (isSent(path) || /\d/.test(found) ? mark(found) : found))
      .replace(WORD, (word, at: number, whole: string) =>
        looksLikeKey(word) && !publicNames.has(word) && whole.slice(at - 2, at) !== '${' ? mark(word) : word,
      );
  const withKeys = (value: Json): Json => {
    if (isJsonArray(value)) return value.map(withKeys);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [concealWithin(key, []), withKeys(item)]),
    );
  };
  return (value, from) =>
    withKeys(
      mapLeaves(value, from, (leaf, path) => {
        const text = String(leaf);
        if (ONLY_VARIABLES.test(text)) return leaf;
        const isTyped = isSent(path) ? isLiteral(text) : isLetOfOneText(path, text);
        if (isCredential(path) || isCarried(path) || (isTyped && isNamedSecret(path))) return mark(text);
        return typeof leaf === 'string' ? concealWithin(leaf, path) : leaf;
      }),
    );
}

/** An entry of a list goes by its name, so that adding a rule does not seem to change all those after it. */
function entriesOf(section: string, value: Json): [Path, Json][] {
  if (isJsonObject(value) && Object.keys(value).length > 0)
    return Object.entries(value).map(([name, entry]) => [[section, name], entry]);
  if (!isJsonArray(value) || value.length === 0 || !value.every(isJsonObject)) return [[[section], value]];
  return value.map((entry, index) => {
    const name = entry.name ?? entry.trigger;
    return [[section, typeof name === 'string' ? name : String(index)], entry];
  });
}

export async function partsOf(configuration: Configuration, names: Names): Promise<ConfigurationPart[]> {
  const conceal = concealerFor(configuration, names);
  const fingerprint = (why: string, text: string) =>
    JSON.stringify(`[${why}]#${names.hash('configuration', text).slice(0, 12)}`);
  const parts: ConfigurationPart[] = [];
  let room = MAX_KEPT_LENGTH;
  // Actions come last, since they are what fills the room.
  const { actions = null, ...rest } = configuration.written;
  for (const [section, value] of Object.entries({ ...rest, actions })) {
    for (const [path, entry] of value === null ? [] : entriesOf(section, value)) {
      const whole = JSON.stringify(entry);
      const kept = whole.length <= Math.min(room, MAX_PART_LENGTH) && JSON.stringify(conceal(entry, path));
      const json = kept || fingerprint('too large to keep', whole);
      room -= json.length;
      parts.push([path.join('.'), json]);
      await pace();
    }
  }
  // A module can hold a secret in any form.
  for (const [name, code] of Object.entries(configuration.code))
    parts.push([`connections.${name} (its code)`, fingerprint('code is not kept', code)]);
  return parts;
}
