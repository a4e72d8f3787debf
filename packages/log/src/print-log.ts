import {
  CREDENTIAL_PRINTS,
  lineageOf,
  type CredentialPrint,
  type CredentialPrinted,
} from '@countersign/core';
import { revisionOf } from './fold.ts';
import type { Journal } from './journal.ts';
import type { LogReader } from './reader.ts';
import type { LogWatcher } from './watcher.ts';

/** One process's view of the prints that all processes have recorded. */
export class PrintLog {
  #read = { stream: '', revision: -1 };
  /** The store is asked only after a print has passed, so that its outage holds up no target's answer. */
  readonly #passed = { count: 1, countRead: 0 };

  constructor(
    private readonly reader: LogReader,
    private readonly watcher: LogWatcher,
    private readonly journal: Journal,
  ) {
    watcher.onEvent(({ stream }) => lineageOf(stream) === CREDENTIAL_PRINTS.name && this.#passed.count++);
  }

  async record(data: CredentialPrint): Promise<void> {
    await this.journal.record(CREDENTIAL_PRINTS, (): CredentialPrinted[] => [
      { type: 'CredentialPrinted', data },
    ]);
  }

  /** The latest of those that no finished call has given yet. With `isUrgent`, it holds all that were acknowledged. */
  async readNew(limit: number, isUrgent: boolean): Promise<CredentialPrint[]> {
    if (isUrgent) await this.watcher.catchUp();
    const { count, countRead } = this.#passed;
    if (count === countRead) return [];
    const prints = await this.#readAfterKnown(limit);
    this.#passed.countRead = count;
    return prints;
  }

  async #readAfterKnown(limit: number): Promise<CredentialPrint[]> {
    const revision = revisionOf(await this.reader.fold(CREDENTIAL_PRINTS));
    const stream = this.reader.locate(CREDENTIAL_PRINTS).name;
    const known = this.#read.stream === stream ? this.#read.revision : -1;
    if (revision <= known) return [];
    const events = await this.reader.between(
      CREDENTIAL_PRINTS,
      Math.max(known, revision - limit) + 1,
      revision,
    );
    this.#read = { stream, revision };
    return events.map(({ data }) => data);
  }
}
