import { createHmac } from 'node:crypto';
import { canonicalJson, hashJson } from '../values/json.ts';

/** How many hexadecimal digits of a hash make a stream's id. */
const ID_LENGTH = 24;

/** Names a stream after values that are public anyway, or random. Private text goes through `Names`. */
export const hashedId = (logId: string, ...parts: unknown[]): string =>
  hashJson([logId, ...parts]).slice(0, ID_LENGTH);

/**
 * Makes the public names of private text: keys, targets, contexts and arguments. They are keyed with a secret
 * that is never in the log, so whoever reads the log or a topic cannot confirm a guess.
 */
export class Names {
  readonly #secret: string;

  /** `hasUnkeyedPast` says that the log began before it had a secret, so its older names were made without one. */
  constructor(
    readonly logId: string,
    secret: string,
    readonly hasUnkeyedPast: boolean,
  ) {
    this.#secret = secret;
  }

  hash(...parts: unknown[]): string {
    return createHmac('sha256', this.#secret).update(canonicalJson(parts)).digest('hex');
  }

  id(...parts: unknown[]): string {
    return this.hash(...parts).slice(0, ID_LENGTH);
  }

  /** The id that these values had before the log had a secret. Use it to look things up, never to record them. */
  formerId(...parts: unknown[]): string | undefined {
    return this.hasUnkeyedPast ? hashedId(this.logId, ...parts) : undefined;
  }

  /** The id to record, followed by the `formerId` if there is one. */
  ids(...parts: unknown[]): [string, ...string[]] {
    const former = this.formerId(...parts);
    return former === undefined ? [this.id(...parts)] : [this.id(...parts), former];
  }
}
