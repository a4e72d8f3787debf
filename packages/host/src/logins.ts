import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { suggest, type Configuration, type Environment } from '@countersign/config';
import { InputError, Names, type ServiceName } from '@countersign/core';
import { keyFileOf, KEYRING_FILE } from '@countersign/log';
import { checkConnections, ConnectionPool, type Connections, type CredentialUse } from '@countersign/targets';
import { dataFolderOf, keysFolderOf, type LocalOptions } from './log.ts';

export { checkConnections };

/** Outside `keys/`, which is backed up. A copy of a refresh token that rotates would end the login when it was used. */
export const loginsFolderOf = (options: LocalOptions): string => join(dataFolderOf(options), 'logins');

export const credentialsOf = (runs: (name: ServiceName) => boolean): CredentialUse[] =>
  runs('executor') ? ['read', 'write'] : runs('proposer') ? ['read'] : [];

/** A data folder that has no keys yet will be the all-in-one server's. */
function credentialsOfFolder(options: LocalOptions): CredentialUse[] {
  const keys = keysFolderOf(options);
  return credentialsOf((name) => !existsSync(join(keys, KEYRING_FILE)) || existsSync(keyFileOf(keys, name)));
}

/** The credentials of a connection to log in for. A service's folder takes only those that the service may hold. */
export function loginsWanted(
  options: LocalOptions,
  { document }: Configuration,
  name: string,
  only: CredentialUse | undefined,
): CredentialUse[] {
  const names = Object.keys(document.connections);
  if (!names.includes(name))
    throw new InputError(`There is no connection "${name}". ${suggest(name, names)}`);
  const definition = document.connections[name];
  const configured = (only ? [only] : (['read', 'write'] as const)).filter(
    (use) => definition?.type === 'mcp' && definition[use]?.login,
  );
  if (configured.length === 0) {
    throw new InputError(
      `${name} has no \`login\` under ${only ?? 'read or write'}. An mcp connection with a url takes \`${only ?? 'read'}: { login: {} }\`.`,
    );
  }
  const wanted = configured.filter((use) => credentialsOfFolder(options).includes(use));
  if (wanted.length > 0) return wanted;
  throw new InputError(
    `The service in ${dataFolderOf(options)} may not hold this login. Only the executor holds write, and only it and the proposer hold read.`,
  );
}

/** Connections for a command that opens no log. Their marks stand for nothing outside the command. */
export function connectionsToLogIn(
  options: LocalOptions,
  configuration: Configuration,
  environment: Environment,
  uses: readonly CredentialUse[],
): Connections {
  checkConnections(configuration, environment, uses, true);
  const names = new Names('login', randomUUID(), false);
  return new ConnectionPool(environment, uses, names, loginsFolderOf(options)).for(configuration);
}
