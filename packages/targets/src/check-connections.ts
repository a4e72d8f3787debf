import {
  connectorTypeOf,
  fileVariableOf,
  settingsOf,
  variablesIn,
  type Configuration,
  type ConnectionDefinition,
  type Environment,
} from '@countersign/config';
import { UnusableFileError, type CredentialUse } from '@countersign/connectors';
import { InputError, mapStrings, type JsonObject } from '@countersign/core';
import { SecretFiles, type Reading } from './secret-files.ts';

interface Findings {
  readonly faults: string[];
  readonly warnings: string[];
}

/** Leaves `${NAME}` in each text that needs a variable which this process lacks. */
const fillWherePossible = (written: ConnectionDefinition, reading: Reading) =>
  mapStrings({ ...written }, (text) =>
    variablesIn(text).every((name) => reading.values[name]) ? reading.fill(text) : text,
  ) as unknown as ConnectionDefinition;

function checkAccess(
  name: string,
  definition: ConnectionDefinition,
  {
    folder,
    uses,
    mayLackCredentials,
  }: { folder: string; uses: readonly CredentialUse[]; mayLackCredentials: boolean },
  { faults, warnings }: Findings,
): void {
  const { access } = connectorTypeOf(definition);
  if (!access) return;
  const [settings, { read, write }] = [settingsOf(definition), definition];
  for (const { path, message } of access.validate(settings, { read, write }))
    faults.push(`connections.${[name, ...path].join('.')}: ${message}`);

  function tryFiles(key: string, given: JsonObject, credential: JsonObject | undefined): void {
    if (variablesIn([given, credential?.certificate]).length > 0) return;
    try {
      access?.checkFiles(given, credential, folder);
    } catch (error) {
      if (!(error instanceof UnusableFileError)) throw error;
      const isExcused = credential && mayLackCredentials && error.isAbsent;
      (isExcused ? warnings : faults).push(`connections.${name}.${key}: ${error.message}`);
    }
  }
  if (settings.ca_file !== undefined) tryFiles('ca_file', { ca_file: settings.ca_file }, undefined);
  for (const use of uses) tryFiles(`${use}.certificate`, {}, definition[use]);
}

/**
 * Checks what loading a configuration cannot: its files, and its addresses with `${NAME}` filled in. It throws an
 * `InputError` for an authority, a certificate or an address that cannot work, and returns warnings. With
 * `mayLackCredentials`, a certificate that is not on this machine is only a warning.
 */
export function checkConnections(
  { document, folder }: Configuration,
  environment: Environment,
  uses: readonly CredentialUse[],
  mayLackCredentials = false,
): string[] {
  if (uses.length === 0) return [];
  const needed = Object.values(document.connections).map((definition) => [
    settingsOf(definition),
    uses.map((use) => definition[use]),
  ]);
  const files = new SecretFiles(environment);
  const reading = files.read(files.namesIn(needed));
  const findings: Findings = {
    faults: [],
    warnings: [
      ...[...reading.faults].map(
        ([name, { message }]) =>
          `${fileVariableOf(name)}: ${message} Whatever needs it cannot run until it can be read.`,
      ),
      ...[...new Set(variablesIn(needed))]
        .filter((name) => environment[name] && environment[fileVariableOf(name)])
        .map((name) => `${name} is set, so the file in ${fileVariableOf(name)} is not read.`),
    ],
  };
  for (const [name, written] of Object.entries(document.connections)) {
    checkAccess(name, fillWherePossible(written, reading), { folder, uses, mayLackCredentials }, findings);
  }
  if (findings.faults.length > 0) throw new InputError(findings.faults.join('\n'));
  return findings.warnings;
}
