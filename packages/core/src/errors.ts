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
