import {
  connectorTypeOf,
  fileVariableOf,
  settingsOf,
  variablesIn,
  type Configuration,
  type ConnectionDefinition,
} from '@countersign/config';
import type { Connector, CredentialUse, Keeper, OpenContext } from '@countersign/connectors';
import { parseDurationMs, type Json, type JsonObject, type Names } from '@countersign/core';
import type { CredentialPrints } from './credential-prints.ts';
import { Credential, secretsOfCredential, secretsOfSettings, usesTokens } from './credential.ts';
import type { LearnedSecrets } from './learned-secrets.ts';
import { withPrints } from './printing.ts';
import { withRenewal } from './renewal.ts';
import type { Reading, SecretFiles } from './secret-files.ts';
import { createRedaction, type Scrub, type ScrubObserved } from './secrets.ts';

/** How long an executor keeps listening for the answer to a write that has timed out. */
export const LATE_ANSWER_MS = 10 * 60_000;

export type { CredentialUse };

/** How a token is sent, for the processes that do not hold it. */
const BEARER_SHAPE = { headers: { authorization: 'Bearer ${TOKEN}' } };

/** What one process holds, whichever configuration is active. */
export interface Holder {
  readonly id: string;
  /** Which credentials this process may load. */
  readonly accesses: readonly CredentialUse[];
  readonly names: Names;
  readonly files: SecretFiles;
  readonly learned: LearnedSecrets;
  readonly prints: CredentialPrints;
  readonly loginsFolder: string;
  /** How many tokens each connection's target has refused. */
  readonly refusals: Map<string, number>;
}

/** One configuration's connections, each opened when it is first used. */
export class Connections {
  /** Removes the secrets that this process holds. A value that holds none is returned itself. */
  readonly scrub: Scrub;
  /** As `scrub`, and also removes what has the shape of a write credential, which this process may not hold. */
  readonly scrubObserved: ScrubObserved;
  readonly names: Names;
  private readonly credentials = new Map<string, Credential>();
  private readonly opened = new Map<string, Promise<Connector>>();
  private readonly hasTokens: boolean;
  private twin: Connections | undefined;

  /** `settingValues` never changes, so that a write goes where its re-check looked. */
  constructor(
    private readonly configuration: Configuration,
    private readonly holder: Holder,
    private readonly settingValues: Reading,
    private readonly showsValues = false,
  ) {
    const { accesses, names, files, learned, prints } = holder;
    const { connections } = configuration.document;
    for (const [name, definition] of Object.entries(connections)) {
      for (const access of accesses)
        this.credentials.set(`${name}.${access}`, new Credential(name, definition, access, holder));
      if (files.namesIn(settingsOf(definition)).length === 0) continue;
      for (const secret of secretsOfSettings(definition, settingValues.values))
        learned.add(`settings of ${name}`, secret);
    }
    const definitions = Object.values(connections);
    const secrets = definitions.flatMap((definition) => [
      ...secretsOfSettings(definition, files.environment),
      ...accesses.flatMap((access) => secretsOfCredential(definition, access, files.environment)),
      // Every process can read what is typed into the file.
      ...secretsOfCredential(definition, 'write', {}),
    ]);
    const shapes = definitions.flatMap((definition) => [
      definition.write,
      usesTokens(definition, 'read') || usesTokens(definition, 'write') ? BEARER_SHAPE : undefined,
    ]);
    const redaction = createRedaction(secrets, shapes, (text) => names.hash('secret', text), {
      findIn: (text) => [...learned.findIn(text), ...prints.findIn(text)],
    });
    this.scrub = redaction.scrub;
    this.scrubObserved = redaction.scrubObserved;
    this.names = names;
    this.hasTokens = shapes.includes(BEARER_SHAPE);
  }

  definitionOf(name: string): ConnectionDefinition {
    const definition = this.configuration.document.connections[name];
    if (!definition) throw new Error(`The configuration has no connection ${name}.`);
    return definition;
  }

  timeoutMsOf(name: string): number {
    return parseDurationMs(this.definitionOf(name).timeout);
  }

  /** Throws `MissingVariableError` when this process was started without it, or `UnusableFileError`. */
  credentialOf(name: string, access: CredentialUse): JsonObject | undefined {
    const credential = this.credentials.get(`${name}.${access}`);
    if (!credential) throw new Error(`This service may not load ${name}.${access}.`);
    return credential.current();
  }

  /** Lets `scrub` know what the credentials' files hold now, even before that is sent anywhere. */
  readFiles(): void {
    for (const credential of this.credentials.values()) credential.readFiles();
  }

  /** Lets every process, now or later, recognise the fixed credentials that this one holds for these connections. */
  async sharePrints(connectionNames = Object.keys(this.configuration.document.connections)): Promise<void> {
    const { prints, accesses } = this.holder;
    for (const name of connectionNames)
      for (const access of accesses)
        for (const key of this.credentials.get(`${name}.${access}`)?.keys() ?? [])
          await prints.share(key, false);
  }

  /** A print can widen a mark, so this process needs those of its own credentials as much as the others'. */
  async exchangePrints(): Promise<void> {
    await Promise.all([this.sharePrints(), this.holder.prints.read(this.hasTokens)]);
  }

  /** Fills in settings. Throws as `credentialOf` does. */
  fill<Value extends Json>(written: Value): Value {
    return this.settingValues.fill(written);
  }

  /** The variables that this process needs and was not given. */
  missingVariables(): string[] {
    const { accesses, files } = this.holder;
    const needed = Object.values(this.configuration.document.connections).flatMap((definition) =>
      variablesIn([settingsOf(definition), accesses.map((access) => definition[access])]),
    );
    return [...new Set(needed)].filter(
      (name) => !files.environment[name] && !files.environment[fileVariableOf(name)],
    );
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

  /** What a connection is opened with. */
  openingOf(name: string): { settings: JsonObject; context: OpenContext } {
    const written = settingsOf(this.definitionOf(name));
    const { folder, code } = this.configuration;
    const { id, learned, prints, loginsFolder, refusals } = this.holder;
    const settings = this.fill(written);
    const keeper: Keeper = {
      id,
      connection: name,
      loginsFolder,
      conceal: (text, use) =>
        learned.add(`tokens of ${name}.${use}`, { text, isNamed: true }, use === 'read'),
      share: (token, use) => prints.share(token, use === 'read'),
      onTokenRefused: () => void refusals.set(name, (refusals.get(name) ?? 0) + 1),
    };
    const timeoutMs = this.timeoutMsOf(name);
    return {
      settings,
      context: {
        name,
        asFirstRelease: this.showsValues,
        keeper,
        folder,
        timeoutMs,
        code: code[name],
        written: this.showsValues ? settings : written,
      },
    };
  }

  private async open(name: string): Promise<Connector> {
    const { settings, context } = this.openingOf(name);
    const bare = await connectorTypeOf(this.definitionOf(name)).open(settings, context);
    const printing = { share: () => this.sharePrints([name]), exchange: () => this.exchangePrints() };
    const connector = this.holder.prints.isShared ? withPrints(bare, printing) : bare;
    const [read, write] = [this.credentials.get(`${name}.read`), this.credentials.get(`${name}.write`)];
    if (!read?.canChange && !write?.canChange) return connector;
    return withRenewal(connector, {
      credentials: { read, write },
      refusals: () => this.holder.refusals.get(name) ?? 0,
    });
  }

  /** The same connections, whose requests hold the values of `${NAME}`. Those are for comparing, never for recording. */
  showingValues(): Connections {
    return (this.twin ??= new Connections(this.configuration, this.holder, this.settingValues, true));
  }

  async close(): Promise<void> {
    await this.twin?.close();
    await Promise.allSettled([...this.opened.values()].map(async (connector) => (await connector).close()));
  }
}
