import {
  connectorTypeOf,
  fillVariables,
  settingsOf,
  variablesIn,
  type Configuration,
  type ConnectionDefinition,
  type Environment,
} from '@countersign/config';
import type { Connector } from '@countersign/connectors';
import { parseDurationMs, type Json, type JsonObject, type Names } from '@countersign/core';
import { findSecrets } from './secret-values.ts';
import { createRedaction, type Scrub, type ScrubObserved } from './secrets.ts';

/** How long an executor keeps listening for the answer to a write that has timed out. */
export const LATE_ANSWER_MS = 10 * 60_000;

export type CredentialUse = 'read' | 'write';

/** One configuration's connections, each opened when it is first used. */
export class Connections {
  /** Removes the secrets that this process holds. A value that holds none is returned itself. */
  readonly scrub: Scrub;
  /** As `scrub`, and also removes what has the shape of a write credential, which this process may not hold. */
  readonly scrubObserved: ScrubObserved;
  private readonly filled = new Map<JsonObject, JsonObject>();
  private readonly opened = new Map<string, Promise<Connector>>();
  private twin: Connections | undefined;

  /** `accesses` says which credentials this process may load. */
  constructor(
    private readonly configuration: Configuration,
    private readonly environment: Environment,
    private readonly accesses: readonly CredentialUse[],
    readonly names: Names,
    private readonly showsValues = false,
  ) {
    const definitions = Object.values(configuration.document.connections);
    const secrets = definitions.flatMap((definition) => [
      ...findSecrets(settingsOf(definition), environment, false),
      ...accesses.flatMap((access) => findSecrets(definition[access], environment, true)),
      // Every process can read what is typed into the file.
      ...findSecrets(definition.write, {}, true),
    ]);
    const writeCredentials = definitions.map(({ write }) => write);
    const redaction = createRedaction(secrets, writeCredentials, (text) => names.hash('secret', text));
    this.scrub = redaction.scrub;
    this.scrubObserved = redaction.scrubObserved;
  }

  definitionOf(name: string): ConnectionDefinition {
    const definition = this.configuration.document.connections[name];
    if (!definition) throw new Error(`The configuration has no connection ${name}.`);
    return definition;
  }

  timeoutMsOf(name: string): number {
    return parseDurationMs(this.definitionOf(name).timeout);
  }

  /** Throws `MissingVariableError` when this process was started without it. */
  credentialOf(name: string, access: CredentialUse): JsonObject | undefined {
    if (!this.accesses.includes(access)) throw new Error(`This service may not load ${name}.${access}.`);
    const credential = this.definitionOf(name)[access];
    if (!credential) return undefined;
    const filled = this.filled.get(credential) ?? this.fill(credential);
    this.filled.set(credential, filled);
    return filled;
  }

  /** Throws `MissingVariableError` when this process was started without one of them. */
  fill<Value extends Json>(written: Value): Value {
    return fillVariables(written, this.environment);
  }

  /** The variables that this process needs and was not given. */
  missingVariables(): string[] {
    const needed = Object.values(this.configuration.document.connections).flatMap((definition) =>
      variablesIn([settingsOf(definition), this.accesses.map((access) => definition[access])]),
    );
    return [...new Set(needed)].filter((name) => !this.environment[name]);
  }

  connectorOf(name: string): Promise<Connector> {
    let connector = this.opened.get(name);
    if (!connector) {
      connector = this.open(name);
      this.opened.set(name, connector);
      connector.catch(() => this.opened.delete(name));
    }
    return connector;
  }

  private async open(name: string): Promise<Connector> {
    const definition = this.definitionOf(name);
    const { folder, code } = this.configuration;
    const settings = this.fill(settingsOf(definition));
    return connectorTypeOf(definition).open(settings, {
      name,
      asFirstRelease: this.showsValues,
      folder,
      timeoutMs: this.timeoutMsOf(name),
      code: code[name],
      written: this.showsValues ? settings : settingsOf(definition),
    });
  }

  /** The same connections, whose requests hold the values of `${NAME}`. Those are for comparing, never for recording. */
  showingValues(): Connections {
    return (this.twin ??= new Connections(
      this.configuration,
      this.environment,
      this.accesses,
      this.names,
      true,
    ));
  }

  async close(): Promise<void> {
    await this.twin?.close();
    await Promise.allSettled([...this.opened.values()].map(async (connector) => (await connector).close()));
  }
}

/** Keeps a replaced configuration's connections open while answers may still arrive on them. */
export class ConnectionPool {
  private readonly byHash = new Map<string, { connections: Connections; usedAtMs: number }>();

  constructor(
    private readonly environment: Environment,
    private readonly accesses: readonly CredentialUse[],
    readonly names: Names,
  ) {}

  for(configuration: Configuration): Connections {
    const usedAtMs = performance.now();
    for (const [hash, entry] of this.byHash) {
      if (hash === configuration.hash || usedAtMs - entry.usedAtMs < 2 * LATE_ANSWER_MS) continue;
      this.byHash.delete(hash);
      void entry.connections.close();
    }
    const connections =
      this.byHash.get(configuration.hash)?.connections ??
      new Connections(configuration, this.environment, this.accesses, this.names);
    this.byHash.set(configuration.hash, { connections, usedAtMs });
    return connections;
  }

  async close(): Promise<void> {
    await Promise.all([...this.byHash.values()].map(({ connections }) => connections.close()));
  }
}
