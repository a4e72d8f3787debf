import { variablesIn, type Environment } from '@countersign/config';
import { isJsonObject, mapStrings, type Json } from '@countersign/core';
import { patternOfSecrets } from './spellings.ts';

/** Removing anything shorter would mangle ordinary words. */
const MIN_SECRET_LENGTH = 6;
const SECRET_KEY = /auth|key|token|secret|cookie|pass/i;
export const REDACTED = '[redacted]';

/** Values typed into the file under a name such as `authorization`, less any scheme such as `Bearer`. */
function literalSecretsIn(value: Json | undefined, key = ''): string[] {
  if (isJsonObject(value))
    return Object.entries(value).flatMap(([name, item]) => literalSecretsIn(item, name));
  return typeof value === 'string' && SECRET_KEY.test(key) ? [value] : [];
}

export type Scrub = <Value extends Json>(value: Value) => Value;

/**
 * Returns a function that removes these credentials' secrets from keys and values at any depth.
 * A value that holds none is returned itself.
 */
export function createScrub(credentials: readonly (Json | undefined)[], environment: Environment): Scrub {
  const secrets = credentials.flatMap((credential) => [
    ...variablesIn(credential).map((name) => environment[name] ?? ''),
    ...literalSecretsIn(credential).filter((text) => variablesIn(text).length === 0),
  ]);
  const pattern = patternOfSecrets(secrets, MIN_SECRET_LENGTH);
  const clean = (text: string) => text.replace(pattern, REDACTED);
  const holdsSecret = (value: Json | undefined): boolean => {
    if (typeof value === 'string') return value.length >= MIN_SECRET_LENGTH && value.search(pattern) >= 0;
    if (typeof value !== 'object' || value === null) return false;
    return (
      Object.values(value).some(holdsSecret) || (isJsonObject(value) && Object.keys(value).some(holdsSecret))
    );
  };
  return (value) => (holdsSecret(value) ? (mapStrings(value, clean, clean) as typeof value) : value);
}
