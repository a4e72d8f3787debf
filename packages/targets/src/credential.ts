import {
  connectorTypeOf,
  settingsOf,
  type ConnectionDefinition,
  type Environment,
} from '@countersign/config';
import type { CredentialUse } from '@countersign/connectors';
import type { JsonObject } from '@countersign/core';
import type { LearnedSecrets } from './learned-secrets.ts';
import type { Reading, SecretFiles } from './secret-files.ts';
import { findSecrets, isSurelySecret, type Secret } from './secret-values.ts';
import { partsOf } from './spellings.ts';

export function secretsOfCredential(
  definition: ConnectionDefinition,
  use: CredentialUse,
  environment: Environment,
): Secret[] {
  const credential = definition[use];
  const parts = credential && connectorTypeOf(definition).access?.secretPartsOf(credential);
  return findSecrets(parts ?? credential, environment, true);
}

export const secretsOfSettings = (definition: ConnectionDefinition, environment: Environment): Secret[] =>
  findSecrets(settingsOf(definition), environment, false);

export const usesTokens = (definition: ConnectionDefinition, use: CredentialUse): boolean => {
  const credential = definition[use];
  return credential !== undefined && connectorTypeOf(definition).access?.usesTokens(credential) === true;
};

interface Known {
  readonly reading: Reading;
  filled?: JsonObject;
  keys?: readonly string[];
}

/** A connection's `read` or `write` block, whose files are read for each call. */
export class Credential {
  readonly #fileVariables: readonly string[];
  #known: Known | undefined;
  #isRotating = false;

  constructor(
    private readonly connection: string,
    private readonly definition: ConnectionDefinition,
    private readonly use: CredentialUse,
    private readonly holder: { readonly files: SecretFiles; readonly learned: LearnedSecrets },
  ) {
    this.#fileVariables = holder.files.namesIn(definition[use]);
  }

  get canChange(): boolean {
    return this.#fileVariables.length > 0 || usesTokens(this.definition, this.use);
  }

  /** The same object until a file changes. Throws `MissingVariableError` or `UnusableFileError`. */
  current(): JsonObject | undefined {
    const written = this.definition[this.use];
    const known = this.readFiles();
    return written && (known.filled ??= known.reading.fill(written));
  }

  /** Its secrets that get a print. */
  keys(): readonly string[] {
    const known = this.readFiles();
    const secrets = () =>
      secretsOfCredential(this.definition, this.use, known.reading.values).filter(isSurelySecret);
    return (known.keys ??= [...new Set(secrets().flatMap(({ text }) => partsOf(text)))]);
  }

  /** Whether its files have changed since `current` gave `sent`, or are changing now. */
  hasReplaced(sent: JsonObject | undefined): boolean {
    return this.#fileVariables.length > 0 && (this.readFiles().filled !== sent || this.#isRotating);
  }

  /** Also learns what is secret in them. */
  readFiles(): Known {
    if (this.#known && this.#fileVariables.length === 0) return this.#known;
    const { files, learned } = this.holder;
    const reading = files.read(this.#fileVariables);
    this.#isRotating = reading.isRotating;
    if (this.#known?.reading.id === reading.id && reading.faults.size === 0) return this.#known;
    if (this.#fileVariables.length > 0)
      for (const secret of secretsOfCredential(this.definition, this.use, reading.values))
        learned.add(`files of ${this.connection}.${this.use}`, secret);
    return (this.#known = { reading });
  }
}
