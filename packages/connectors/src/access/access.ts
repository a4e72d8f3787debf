import { hashJson } from '@countersign/core';
import { DeadlineError, tryWithin, withDeadline } from '@countersign/process';
import type { Dispatcher } from 'undici';
import type { CredentialUse, OpenContext } from '../connector.ts';
import { lowerCased, type Headers } from '../http/headers.ts';
import { ClientCredentials } from './client-credentials.ts';
import { AccessError, unshared } from './errors.ts';
import { Route } from './route.ts';
import type { AccessCredential, RouteSettings } from './schema.ts';
import { Login, purposeOf } from './stored-login.ts';
import { TokenCache } from './token-cache.ts';
import type { TokenCall } from './token-endpoint.ts';

/** A call waits this part of its time for a token, so that it can still say why it failed. */
const SHARE_FOR_A_TOKEN = 0.8;
/** How long closing waits for a refresh, whose answer would otherwise be lost. */
const CLOSING_MS = 5000;

/** What authenticates one request. */
export interface Authorisation {
  readonly headers: Headers;
  /** Call this with the status of the reply. After a 401, the next request gets another token. */
  noteStatus(status: number): void;
}

export type AccessContext = Pick<OpenContext, 'folder' | 'timeoutMs' | 'keeper'>;

/** How an `http` or `mcp` connection reaches its target with one of its two credentials: the sockets and the tokens. */
export class Access {
  readonly #route: Route;
  #tokens: { readonly id: string; readonly cache: TokenCache; readonly isLogin: boolean } | undefined;

  constructor(
    private readonly settings: RouteSettings,
    private readonly context: AccessContext,
    private readonly use: CredentialUse,
    private readonly defaultResource?: string,
  ) {
    this.#route = new Route(settings, context);
  }

  dispatcherFor(credential: AccessCredential | undefined): Pick<Dispatcher, 'dispatch'> {
    return this.#route.dispatcherFor(credential);
  }

  readonly tokenCallFor = (credential: AccessCredential): TokenCall => ({
    dispatcher: this.dispatcherFor(credential),
    timeoutMs: this.context.timeoutMs,
    conceal: (secret) => this.context.keeper.conceal(secret, this.use),
  });

  /** Only a credential that needs a token gives a promise, which rejects with `AccessError`. */
  authorise(credential: AccessCredential | undefined): Authorisation | Promise<Authorisation> {
    const headers = lowerCased(credential?.headers);
    if (!credential?.oauth && !credential?.login) return { headers, noteStatus: () => undefined };
    const { timeoutMs, keeper } = this.context;
    const cache = this.#cacheFor(credential);
    const getToken = async () => {
      const token = await cache.get(credential);
      await keeper.share(token.value, this.use).catch((error: unknown) => Promise.reject(unshared(error)));
      return token;
    };
    return withDeadline(timeoutMs * SHARE_FOR_A_TOKEN, getToken).then(
      (token): Authorisation => ({
        headers: { authorization: `Bearer ${token.value}`, ...headers },
        noteStatus(status) {
          if (status !== 401) return;
          keeper.onTokenRefused();
          cache.refuse(token);
        },
      }),
      (error: unknown) => {
        if (!(error instanceof DeadlineError)) throw error;
        throw new AccessError('No token could be had. The token endpoint did not answer in time.');
      },
    );
  }

  async close(): Promise<void> {
    const tokens = this.#tokens;
    if (tokens?.isLogin) await tryWithin(CLOSING_MS, () => tokens.cache.settled());
    await this.#route.close();
  }

  /** A token outlives the rotation of its client's secret, but not a change of client. */
  #cacheFor({ oauth, login }: AccessCredential): TokenCache {
    const id = login
      ? purposeOf(this.settings.url ?? '', login)
      : hashJson({ ...oauth, client_secret: null });
    if (this.#tokens?.id !== id) {
      const source = login
        ? new Login(this.context.keeper, this.use, id, this.tokenCallFor)
        : new ClientCredentials(this.tokenCallFor, this.defaultResource);
      this.#tokens = { id, cache: new TokenCache(source), isLogin: login !== undefined };
    }
    return this.#tokens.cache;
  }
}
