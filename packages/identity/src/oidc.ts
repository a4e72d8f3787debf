import { fillVariables, isGoogle } from '@countersign/config';
import type { Document, Environment, OidcSettings } from '@countersign/config';
import { fail, ok, type Result } from '@countersign/core';
import type * as OpenId from 'openid-client';
import * as z from 'zod';
import { GMAIL, needsUserInfo, personIn, type ProviderPerson } from './oidc-claims.ts';
import { refusalForProvider, type ProviderStep, type SignInRefusal } from './oidc-failures.ts';

const PROVIDER_TIMEOUT_SECONDS = 10;

/** What ties the provider's answer to the browser that asked for it. */
export const flowSchema = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });
export type Flow = z.output<typeof flowSchema>;

async function attempt<Value>(
  step: ProviderStep,
  work: () => Promise<Value>,
): Promise<Result<Value, SignInRefusal>> {
  try {
    return ok(await work());
  } catch (error) {
    return fail(refusalForProvider(step, error));
  }
}

/**
 * Providers disagree on whether to decode Basic credentials, so the body is preferred where it is offered. For the same
 * reason Basic is not left to the library, which also encodes `-`, `_` and `.`.
 */
const clientAuthOf =
  ({ client_auth: chosen }: OidcSettings, secret: string): OpenId.ClientAuth =>
  ({ token_endpoint_auth_methods_supported: offered }, { client_id: id }, body, headers) => {
    if (chosen ? chosen === 'post' : offered?.includes('client_secret_post')) {
      body.set('client_id', id);
      body.set('client_secret', secret);
    } else {
      const credentials = `${encodeURIComponent(id)}:${encodeURIComponent(secret)}`;
      headers.set('authorization', `Basic ${btoa(credentials)}`);
    }
  };

/** The authorization code flow with PKCE, against one configuration's provider. */
export class Provider {
  private constructor(
    private readonly openId: typeof OpenId,
    private readonly client: OpenId.Configuration,
    private readonly settings: OidcSettings,
    private readonly callbackUrl: string,
  ) {}

  static async discover(
    settings: OidcSettings,
    environment: Environment,
    callbackUrl: string,
  ): Promise<Result<Provider, SignInRefusal>> {
    const openId = await import('openid-client');
    return attempt('discovery', async () => {
      const issuer = new URL(settings.issuer);
      const clientAuth = clientAuthOf(settings, fillVariables(settings.client_secret, environment));
      const client = await openId.discovery(issuer, settings.client_id, undefined, clientAuth, {
        timeout: PROVIDER_TIMEOUT_SECONDS,
        // oxlint-disable-next-line typescript/no-deprecated -- The schema allows http only on loopback.
        execute: issuer.protocol === 'http:' ? [openId.allowInsecureRequests] : [],
      });
      return new Provider(openId, client, settings, callbackUrl);
    });
  }

  /** With `choosesAccount`, the provider asks who is there even if it remembers someone. */
  begin(choosesAccount: boolean): Promise<Result<{ url: string; flow: Flow }, SignInRefusal>> {
    const { openId, client, settings } = this;
    const { issuer, scopes, hosted_domains: domains } = settings;
    const [state, nonce, verifier] = [
      openId.randomState(),
      openId.randomNonce(),
      openId.randomPKCECodeVerifier(),
    ];
    // Google does not take `login`, and several others do not take `select_account`.
    const prompt = domains || isGoogle(issuer) ? 'select_account' : 'login';
    const [domain = GMAIL, ...otherDomains] = domains ?? [];
    return attempt('discovery', async () => {
      const url = openId.buildAuthorizationUrl(client, {
        state,
        nonce,
        redirect_uri: this.callbackUrl,
        scope: [...new Set(['openid', ...scopes])].join(' '),
        code_challenge: await openId.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
        ...(choosesAccount && { prompt }),
        // Only a hint at which account to offer. The token's own `hd` is what counts.
        ...(domain !== GMAIL && otherDomains.length === 0 && { hd: domain }),
      });
      return { url: url.href, flow: { state, nonce, verifier } };
    });
  }

  async finish(
    requestUrl: string,
    { state, nonce, verifier }: Flow,
    document: Document,
  ): Promise<Result<ProviderPerson, SignInRefusal>> {
    const { openId, client, settings } = this;
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await attempt('token', () =>
      openId.authorizationCodeGrant(client, new URL(requestUrl, this.callbackUrl), checks),
    );
    if (!tokens.ok) return tokens;
    const idToken = tokens.value.claims() as OpenId.IDToken;
    const userInfo =
      needsUserInfo(idToken, settings) && client.serverMetadata().userinfo_endpoint
        ? await attempt('userinfo', () =>
            openId.fetchUserInfo(client, tokens.value.access_token, idToken.sub),
          )
        : ok({});
    return userInfo.ok ? personIn({ idToken, userInfo: userInfo.value }, settings, document) : userInfo;
  }
}
