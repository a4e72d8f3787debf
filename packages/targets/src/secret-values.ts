import { unescape } from 'node:querystring';
import { fillVariables, variablesIn, type Environment } from '@countersign/config';
import { isJsonArray, isJsonObject, type Json } from '@countersign/core';

/** Shorter secrets are ordinary words and numbers too often. */
const MIN_LENGTH_AS_A_WORD = 4;

/** Removing anything shorter from inside other text would mangle ordinary words. */
export const MIN_SECRET_LENGTH = 6;

const SECRET_NAME =
  /auth(?!or\b)|key|token|secret|cookie|pass|pwd|credential|session|signature|hook|\b(dsn|pat|pin)\b/;
/** The last word of a name says what its value is: `AUTH_USER` is a user, and `USER_TOKEN` a token. */
const USER_NAME = /\b(user|username|login)$/;
const PLAIN_NAME =
  /\b(e?mail|name|host|hostname|port|url|uri|endpoint|domain|region|zone|database|db|schema|account|tenant|org|organi[sz]ation|project|workspace|team|profile|env|environment|level|mode|version|locale|lang|tz|root|home|dir|folder|path|file)$/;
const EMAIL_ADDRESS = /^[^\s@:/]+@[^\s@:/]+\.[a-z]+$/i;
/** A long run that mixes letters and digits, or a UUID, is seldom anything that a person chose. */
const KEY_LIKE = /^(?=[^]*\d)(?=[^]*[a-z])[^]*([a-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})/i;

const wordsOf = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^a-z\d]+/gi, ' ')
    .toLowerCase();

function kindOf(name: string): 'secret' | 'user' | 'plain' | 'unknown' {
  const words = wordsOf(name);
  if (USER_NAME.test(words)) return 'user';
  if (PLAIN_NAME.test(words) && !words.includes('hook')) return 'plain';
  if (SECRET_NAME.test(words)) return 'secret';
  return /\bid$/.test(words) ? 'plain' : 'unknown';
}

/** An address is no secret, but a password, a query or a key in its path is. */
function secretsInAddress(
  { username, password, search, searchParams, pathname }: URL,
  whole: string,
): string[] {
  const parts = [username, ...pathname.split('/'), ...searchParams.values()].filter((part) =>
    KEY_LIKE.test(part),
  );
  if (password === '') return search === '' ? parts : [whole, ...parts];
  return [whole, unescape(password), ...parts];
}

/** What is secret of one value from the environment. `names` are its variable's and that of the key it is under. */
function secretsOf(value: string, names: readonly string[], isCredential: boolean): string[] {
  const kinds = names.map(kindOf);
  if (/^(true|false)$/i.test(value)) return [];
  if (kinds.includes('secret')) return [value];
  if (value.includes('://')) return URL.canParse(value) ? secretsInAddress(new URL(value), value) : [value];
  if (kinds.includes('plain') || EMAIL_ADDRESS.test(value)) return [];
  // Some services take their key as the user's name.
  return KEY_LIKE.test(value) || (isCredential && !kinds.includes('user')) ? [value] : [];
}

function stringsIn(value: Json | undefined, key = ''): { key: string; text: string }[] {
  if (typeof value === 'string') return [{ key, text: value }];
  if (isJsonArray(value)) {
    // In a program's arguments, a flag names the value that follows it.
    const nameAfter = (item: Json | undefined) =>
      typeof item === 'string' && item.startsWith('-') ? item : key;
    return value.flatMap((item, index) => stringsIn(item, nameAfter(value[index - 1])));
  }
  return isJsonObject(value) ? Object.entries(value).flatMap(([name, item]) => stringsIn(item, name)) : [];
}

export const looksLikeKey = (text: string): boolean => KEY_LIKE.test(text);

export const isSecretName = (name: string): boolean => kindOf(name) === 'secret';

export interface Secret {
  readonly text: string;
  /** Its name says that it is a secret, so it is worth protecting even if it is short. */
  readonly isNamed: boolean;
}

/** A print outlasts the configuration, so a value that may be an ordinary name gets none. */
export const isSurelySecret = ({ text, isNamed }: Secret): boolean =>
  looksLikeKey(text) || (isNamed && /[\dA-Z]/.test(text));

/** Whether the secret is so short that it is removed only where it stands as a word. */
export const isWord = ({ text, isNamed }: Secret): boolean =>
  isNamed && text.length >= MIN_LENGTH_AS_A_WORD && text.length < MIN_SECRET_LENGTH;

/**
 * The secrets in a connection's settings or in one of its credentials. In a credential, a value from the environment
 * is secret unless it is plainly a user's name, an address or the like. In settings, it is secret if its name or its
 * shape says so. A value typed into a credential is secret if its key says so.
 */
export function findSecrets(
  block: Json | undefined,
  environment: Environment,
  isCredential: boolean,
): Secret[] {
  return stringsIn(block).flatMap(({ key, text }) => {
    const variables = variablesIn(text);
    const isUnderSecretKey = isSecretName(key);
    if (variables.length === 0) return isCredential && isUnderSecretKey ? [{ text, isNamed: true }] : [];
    const values = variables.flatMap((name) => {
      const isNamed = isUnderSecretKey || isSecretName(name);
      // In `url: https://host/${PART}` the key describes the whole text, and not the part.
      const names = isUnderSecretKey || text === `\${${name}}` ? [name, key] : [name];
      return secretsOf(environment[name] ?? '', names, isCredential).map((value) => ({
        text: value,
        isNamed,
      }));
    });
    // A secret that is too short to search for can still be found together with the text around it, such as `Bearer
    // abc`.
    const isShort = values.some((value) => value.text.length < MIN_LENGTH_AS_A_WORD);
    const isWhole = variables.every((name) => environment[name]);
    return isShort && isWhole
      ? [...values, { text: fillVariables(text, environment), isNamed: false }]
      : values;
  });
}
