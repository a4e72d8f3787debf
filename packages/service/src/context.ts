import type { Bus } from '@countersign/bus';
import type { Names, SigningKey } from '@countersign/core';
import { LogWatcher, type Journal, type LogReader } from '@countersign/log';
import type { Logger, World } from '@countersign/process';
import type { HeldConfiguration } from './held-configuration.ts';

/** What every service is given. Services share no other state, in one process or in many. */
export interface ServiceContext {
  readonly logId: string;
  readonly names: Names;
  readonly reader: LogReader;
  /** Missing in a process that runs only policy or the projector. */
  readonly watcher?: LogWatcher;
  /** Signs with `key`, the service's own. */
  readonly journal: Journal;
  readonly key: SigningKey;
  readonly bus: Bus;
  readonly configuration: HeldConfiguration;
  readonly logger: Logger;
  readonly world: World;
}
