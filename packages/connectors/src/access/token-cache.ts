import { AccessError } from './errors.ts';
import { isSameToken, isUsable, type Token } from './lifetime.ts';
import type { AccessCredential } from './schema.ts';

/** After a failure, calls share it for this long, so that a flood of them is no flood at the token endpoint. */
const PAUSE_AFTER_FAILURE_MS = 400;

export interface TokenSource {
  /** The latest token, whether or not it is still good. */
  latest(): Token | undefined;
  /** Gets a successor to `spent`, which `latest` then gives. Rejects with `AccessError`. */
  renew(credential: AccessCredential, spent: Token | undefined): Promise<Token>;
}

/** Decides when a token is renewed. Calls that need one at the same time share one renewal. */
export class TokenCache {
  #refused: Token | undefined;
  #renewing: Promise<Token> | undefined;
  #failure: { readonly error: unknown; readonly untilMs: number } | undefined;

  constructor(private readonly source: TokenSource) {}

  async get(credential: AccessCredential): Promise<Token> {
    const token = this.source.latest();
    const nowMs = Date.now();
    if (!token || !isUsable(token, nowMs) || isSameToken(token, this.#refused))
      return this.#renew(credential, token);
    // If this fails, the token serves on until it expires.
    if (nowMs >= token.renewAtMs) this.#renew(credential, token).catch(() => undefined);
    return token;
  }

  /** A late refusal of an earlier token says nothing of the present one. */
  refuse(token: Token): void {
    if (isSameToken(token, this.source.latest())) this.#refused = token;
  }

  /** Resolves once no renewal is under way. */
  async settled(): Promise<void> {
    await this.#renewing?.catch(() => undefined);
  }

  async #renew(credential: AccessCredential, spent: Token | undefined): Promise<Token> {
    if (this.#failure && performance.now() < this.#failure.untilMs) throw this.#failure.error;
    return (this.#renewing ??= this.source
      .renew(credential, spent)
      .then(
        (token) => {
          this.#refused = undefined;
          return token;
        },
        (error: unknown) => {
          const askedMs = error instanceof AccessError ? error.retryAfterMs : undefined;
          this.#failure = {
            error,
            untilMs: performance.now() + Math.max(askedMs ?? 0, PAUSE_AFTER_FAILURE_MS),
          };
          throw error;
        },
      )
      .finally(() => (this.#renewing = undefined)));
  }
}
