import type { Token } from './lifetime.ts';
import type { AccessCredential, OAuthClient } from './schema.ts';
import type { TokenSource } from './token-cache.ts';
import { requestToken, TokenRefusal, type TokenCall, type TokenClient } from './token-endpoint.ts';

/** Servers that want the other way of authenticating say so with any of these, and with any error code. */
const mayWantOtherAuth = (error: unknown): error is TokenRefusal =>
  error instanceof TokenRefusal && [200, 400, 401, 403, 422].includes(error.status);

/** Tokens from the client credentials grant. They are kept only in memory, since another can always be had. */
export class ClientCredentials implements TokenSource {
  #token: Token | undefined;
  #authThatWorked: TokenClient['auth'] = 'basic';

  constructor(
    private readonly callFor: (credential: AccessCredential) => TokenCall,
    private readonly defaultResource: string | undefined,
  ) {}

  latest(): Token | undefined {
    return this.#token;
  }

  async renew(credential: AccessCredential): Promise<Token> {
    const oauth = credential.oauth as OAuthClient;
    const { token_url: tokenUrl, client_id: id, client_secret: secret, audience, scopes } = oauth;
    const resource = oauth.resource ?? (audience === undefined && this.defaultResource);
    const fields = {
      grant_type: 'client_credentials',
      scope: scopes?.join(' '),
      audience,
      resource: resource || undefined,
    };
    const askWith = async (auth: TokenClient['auth']) => {
      const { token } = await requestToken({ tokenUrl, id, secret, auth }, fields, this.callFor(credential));
      this.#authThatWorked = auth;
      return (this.#token = token);
    };
    if (oauth.client_auth || !secret) return askWith(oauth.client_auth ?? 'post');

    const first = this.#authThatWorked;
    return askWith(first).catch((refusal: unknown) => {
      if (!mayWantOtherAuth(refusal)) throw refusal;
      return askWith(first === 'basic' ? 'post' : 'basic').catch((error: unknown) => {
        // A complaint about a scope, say, tells more than the refusal of a way that the server does not offer.
        const isFirstAboutClient = [401, 422].includes(refusal.status) || refusal.error === 'invalid_client';
        throw isFirstAboutClient ? error : refusal;
      });
    });
  }
}
