// Events hold the hashes of a configuration, and its activation keeps its text except for the secrets. A plain hash
// would therefore confirm a guess at those, so a hash that covers one is keyed with the secret of the log. Any other
// stays plain, so that an auditor, who has no such key, can still tell that a file is the one that was in use.
import { keyedHash, settingsOf, stepsOf, withUsedValues } from '@countersign/config';
import type { Action, Configuration, ConnectionDefinition } from '@countersign/config';
import type { Names } from '@countersign/core';
import { holdsMark, partsOf } from './parts.ts';

const alreadyKeyed = new WeakSet<Configuration>();

/** The configuration as one log knows it. Every process of that log works out the same hashes. */
export async function withKeyedHashes(configuration: Configuration, names: Names): Promise<Configuration> {
  if (alreadyKeyed.has(configuration)) return configuration;
  const withheld = new Map((await partsOf(configuration, names)).filter(([, json]) => holdsMark(json)));
  const keyed = (hash: string) => keyedHash(names, hash);
  const { document } = configuration;

  function withholdsSettingsOf(name: string): boolean {
    const kept = JSON.parse(withheld.get(`connections.${name}`) ?? '{}') as ConnectionDefinition | string;
    // No action's hash covers a credential.
    const covered = typeof kept === 'string' ? kept : JSON.stringify([kept.environment, settingsOf(kept)]);
    return holdsMark(covered) || Object.hasOwn(configuration.code, name);
  }

  function keyAction(action: Action): Action {
    const values = withUsedValues(document.actions[action.name] ?? action, document.let).let;
    const coversSecret =
      withheld.has(`actions.${action.name}`) ||
      Object.keys(values).some((name) => withheld.has(`let.${name}`)) ||
      stepsOf(action).some(({ connection }) => withholdsSettingsOf(connection));
    return {
      ...action,
      keyed,
      definitionHash: coversSecret ? keyed(action.definitionHash) : action.definitionHash,
      connectionHash: keyed(action.connectionHash),
    };
  }

  const result = {
    ...configuration,
    hash: withheld.size > 0 ? keyed(configuration.hash) : configuration.hash,
    actions: new Map([...configuration.actions].map(([name, action]) => [name, keyAction(action)])),
  };
  alreadyKeyed.add(result);
  return result;
}
