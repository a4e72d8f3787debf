import { randomUUID } from 'node:crypto';
import { settingsOf, type Configuration, type Environment } from '@countersign/config';
import type { CredentialUse } from '@countersign/connectors';
import type { Names } from '@countersign/core';
import { Connections, LATE_ANSWER_MS, type Holder } from './connections.ts';
import { CredentialPrints, type SharedPrints } from './credential-prints.ts';
import { LearnedSecrets } from './learned-secrets.ts';
import { SecretFiles, type Reading } from './secret-files.ts';

/**
 * Gives new connections when the configuration changes, or a file that its settings read. Those that were replaced
 * stay open while answers may still arrive on them.
 */
export class ConnectionPool {
  private readonly holder: Holder;
  private readonly byId = new Map<string, { connections: Connections; usedAtMs: number }>();
  private readonly fileVariables = new WeakMap<Configuration, readonly string[]>();

  constructor(
    environment: Environment,
    accesses: readonly CredentialUse[],
    readonly names: Names,
    loginsFolder: string,
    sharedPrints?: SharedPrints,
  ) {
    const [files, learned] = [new SecretFiles(environment), new LearnedSecrets()];
    const prints = new CredentialPrints(sharedPrints, (text) => names.hash('token', text));
    this.holder = {
      id: randomUUID(),
      accesses,
      names,
      files,
      learned,
      prints,
      loginsFolder,
      refusals: new Map(),
    };
  }

  for(configuration: Configuration): Connections {
    const usedAtMs = performance.now();
    const settingValues = this.readSettings(configuration);
    const id = configuration.hash + settingValues.id;
    for (const [other, entry] of this.byId) {
      if (other === id || usedAtMs - entry.usedAtMs < 2 * LATE_ANSWER_MS) continue;
      this.byId.delete(other);
      void entry.connections.close();
    }
    const connections =
      this.byId.get(id)?.connections ?? new Connections(configuration, this.holder, settingValues);
    this.byId.set(id, { connections, usedAtMs });
    connections.readFiles();
    return connections;
  }

  private readSettings(configuration: Configuration): Reading {
    const { files } = this.holder;
    const names =
      this.fileVariables.get(configuration) ??
      files.namesIn(Object.values(configuration.document.connections).map(settingsOf));
    this.fileVariables.set(configuration, names);
    return files.read(names);
  }

  async close(): Promise<void> {
    await Promise.all([...this.byId.values()].map(({ connections }) => connections.close()));
  }
}
