import type { Configuration } from '@countersign/config';
import { ACTIVATIONS, type ActivationEvent } from '@countersign/core';
import type { Journal, LogReader, StreamSource } from '@countersign/log';

export const NOT_ACTIVE =
  'This service holds a configuration that is not the active one. Run `countersign activate`, or give it the active file.';

/** The configuration that a process has loaded, which it may use only while the log says it is active. */
export class HeldConfiguration {
  private lastActive: Configuration | undefined;

  constructor(
    private readonly reader: LogReader,
    private newest: Configuration,
  ) {}

  get latest(): Configuration {
    return this.newest;
  }

  /** The configuration in use is kept until the new one is activated, so a reload leaves no gap. */
  replace(configuration: Configuration): void {
    this.newest = configuration;
  }

  async active(source: StreamSource = this.reader): Promise<Configuration | undefined> {
    const activeHash = await source.load(ACTIVATIONS);
    if (this.newest.hash === activeHash) this.lastActive = this.newest;
    return this.lastActive?.hash === activeHash ? this.lastActive : undefined;
  }
}

/** Returns false, and records nothing, if the configuration is active already or `mayReplace` refuses the one that is. */
export async function activate(
  journal: Journal,
  { hash }: Configuration,
  more: Omit<ActivationEvent['data'], 'configurationHash'> = {},
  mayReplace: (activeHash: string | undefined) => boolean = () => true,
): Promise<boolean> {
  const event: ActivationEvent = {
    type: 'ConfigurationActivated',
    data: { configurationHash: hash, ...more },
  };
  const { decided } = await journal.recordWith(
    ACTIVATIONS,
    (activeHash) => Promise.resolve(activeHash),
    (activeHash) => ({ events: activeHash !== hash && mayReplace(activeHash) ? [event] : [] }),
  );
  return decided.events.length > 0;
}
