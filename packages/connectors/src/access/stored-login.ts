import { hashJson, messageOf } from '@countersign/core';
import type { CredentialUse, Keeper } from '../connector.ts';
import { AccessError } from './errors.ts';
import { isSameToken, isUsable, type Token } from './lifetime.ts';
import { LoginFile, type StoredLogin } from './login-file.ts';
import type { AccessCredential, LoginSettings } from './schema.ts';
import type { TokenSource } from './token-cache.ts';
import { requestToken, TokenRefusal, type TokenCall } from './token-endpoint.ts';

/** The answer to a refresh may hold the only copy of the next refresh token, so it is awaited long after callers left. */
const REFRESH_TIMEOUT_MS = 60_000;

export const purposeOf = (url: string, { client_id: id, issuer }: LoginSettings): string =>
  hashJson([url, id ?? null, issuer ?? null]);

const isFinal = (error: unknown): error is TokenRefusal =>
  error instanceof TokenRefusal &&
  ([400, 401, 403].includes(error.status) || (error.status === 200 && error.error !== undefined));

const asAccessError = (error: unknown): AccessError =>
  error instanceof AccessError
    ? error
    : new AccessError("The file that holds the connection's login cannot be used.", {
        detail: messageOf(error),
      });

/** Tokens that `countersign login` has stored. The file is read for each call, so a new login needs no restart. */
export class Login implements TokenSource {
  readonly #file: LoginFile;

  constructor(
    private readonly keeper: Keeper,
    private readonly use: CredentialUse,
    private readonly purpose: string,
    private readonly callFor: (credential: AccessCredential) => TokenCall,
  ) {
    this.#file = new LoginFile(keeper.loginsFolder, keeper.connection, use);
  }

  latest(): Token | undefined {
    return this.#read()?.token;
  }

  async renew(credential: AccessCredential, spent: Token | undefined): Promise<Token> {
    // Taking the lock would create the folder, perhaps under another owner than whoever logs in.
    if (!this.#read()) throw this.#needsLogin('has no login');
    return this.#file
      .whileLocked(() => this.#refresh(credential, spent))
      .catch((error: unknown) => {
        throw isFinal(error) ? this.#needsLogin('has a login that has lapsed', error) : asAccessError(error);
      });
  }

  async #refresh(credential: AccessCredential, spent: Token | undefined): Promise<Token> {
    const login = this.#read();
    if (!login) throw this.#needsLogin('has no login');
    // Another process may have refreshed meanwhile. Many servers end a login whose refresh token is used twice.
    if (!isSameToken(login.token, spent) && isUsable(login.token, Date.now())) return login.token;
    const { client, resource, refreshToken } = login;
    if (refreshToken === undefined) throw this.#needsLogin('has a login that has lapsed');
    // A disk that is full or read-only must show before the refresh token is spent.
    this.#file.write(login);
    const grant = await requestToken(
      { ...client, secret: client.secret ?? credential.login?.client_secret },
      { grant_type: 'refresh_token', refresh_token: refreshToken, resource },
      { ...this.callFor(credential), timeoutMs: REFRESH_TIMEOUT_MS },
    );
    this.#file.write({ ...login, token: grant.token, refreshToken: grant.refreshToken ?? refreshToken });
    return grant.token;
  }

  #read(): StoredLogin | undefined {
    try {
      const login = this.#file.read();
      for (const secret of [login?.token.value, login?.refreshToken, login?.client.secret])
        if (secret) this.keeper.conceal(secret, this.use);
      return login?.madeFor === this.purpose ? login : undefined;
    } catch (error) {
      throw asAccessError(error);
    }
  }

  #needsLogin(state: string, cause?: Error): AccessError {
    const command = `countersign login ${this.keeper.connection} --for ${this.use}`;
    return new AccessError(`The connection ${state}. An operator must run \`${command}\`.`, {
      detail: `It is kept in ${this.#file.path}. ${cause?.message ?? ''}`,
    });
  }
}
