export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A fault in what a user gave us. Its message is written for them and is shown as it is. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

/** A stream holds an event that is altered, out of place or signed by the wrong key. */
export class IntegrityError extends Error {
  override readonly name = 'IntegrityError';

  constructor(
    readonly stream: string,
    readonly revision: number,
    readonly fault: string,
  ) {
    super(`Event ${revision} of stream ${stream} cannot be trusted: ${fault}.`);
  }
}

/**
 * For `.catch`, where a damaged stream must not hold up other work. An outage or a bug is thrown on, so that it never
 * passes for damage. `LogReader` has already noted whatever damage it found.
 */
export const ifDamaged =
  <Value>(instead: (damage: IntegrityError) => Value) =>
  (error: unknown): Value => {
    if (error instanceof IntegrityError) return instead(error);
    throw error;
  };

export const passOverDamage = ifDamaged(() => undefined);

/** The store no longer has an event that it once had. `stream` is empty if it is not known which event. */
export class LostEventsError extends IntegrityError {
  constructor(what: string, stream = '', revision = 0) {
    super(stream, revision, what);
    this.message = `The log has lost events: ${what}. No write starts until it is whole again, or a backup is in place and \`countersign restore\` has run.`;
  }
}

/** The store is an older copy of the log, or may be. `countersign restore` accepts that, as it does a backup. */
export class RolledBackError extends LostEventsError {
  constructor(why: string) {
    super(why);
    this.message = `The log may lack its newest events: ${why}. No write starts until \`countersign restore\` has run.`;
  }
}

/** Rows were deleted, and this host cannot tell from which streams. */
export class MissingRowsError extends LostEventsError {
  constructor(count: number) {
    super(`rows were deleted from the store, ${count} in all`);
    this.message = `The log has lost events: ${this.fault}, and this host does not know them all. No write starts until they are back, or \`countersign set-aside --missing-rows\` has run.`;
  }
}

/** One stream has lost events, in a log that is otherwise whole. */
export class LostStreamError extends IntegrityError {
  constructor(what: string, stream: string, revision = 0) {
    super(stream, revision, what);
    this.message = `The log has lost events: ${what}. Nothing acts on that stream. See \`countersign set-aside\`.`;
  }
}

export class SetAsideError extends IntegrityError {
  constructor(stream: string) {
    super(stream, 0, 'it was damaged, and has been set aside');
    this.message = `The stream ${stream} was damaged, and has been set aside. What it did is not known, so its key cannot be used again.`;
  }
}

export const lostEvent = (stream: string, revision: number): LostEventsError =>
  new LostEventsError(
    `event ${revision} of stream ${stream} was deleted, or the log was replaced by an older copy`,
    stream,
    revision,
  );

/** The store did not answer. An append that ends this way may or may not have been written. */
export class StoreUnavailableError extends Error {
  override readonly name = 'StoreUnavailableError';
  /** What any caller may read. `message` may name the store's host or account, and is for the service's log. */
  readonly forCallers: string;

  constructor(message: string, options?: ErrorOptions & { readonly forCallers?: string }) {
    super(message, options);
    this.forCallers = options?.forCallers ?? message;
  }
}

/** It is treated as an outage: nothing is wrong with the work in hand, which waits until this process is upgraded. */
export class NewerReleaseError extends StoreUnavailableError {
  constructor({ stream, revision }: { readonly stream: string; readonly revision: number }) {
    super(
      `Event ${revision} of stream ${stream} was written by a newer release of Countersign. Upgrade this process.`,
      { forCallers: 'This process is older than the log, and must be upgraded.' },
    );
  }
}
