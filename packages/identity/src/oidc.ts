import { canonicalName, fillVariables, lookUp, MissingVariableError, personName } from '@countersign/config';
import type { Document, Environment, Identity } from '@countersign/config';
import { fail, ok, type Refusal, type Result } from '@countersign/core';
import type * as OpenId from 'openid-client';
import { z } from 'zod';

const PROVIDER_TIMEOUT_SECONDS = 10;

type OidcSettings = NonNullable<NonNullable<Document['sign_in']>['oidc']>;

/** What ties the provider's answer to the browser that asked for it. */
export const flowSchema = z.object({
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  next: z.string(),
});
export type Flow = z.output<typeof flowSchema>;

type Claims = Readonly<Record<string, unknown>>;

function identityIn(claims: Claims, settings: OidcSettings): Result<Identity> {
  const claim = settings.name_claim;
  const name = personName.safeParse(claims[claim]);
  if (!name.success)
    return fail({
      code: 'forbidden',
      message: `The identity provider gave no ${claim} that can be a person's name here.`,
    });
  if (claim === 'email' && claims.email_verified !== true)
    return fail({ code: 'forbidden', message: 'The identity provider has not verified your email address.' });
  // Only groups that mean something here are kept, since votes are public events and cookies are small.
  const groups = [claims[settings.groups_claim]]
    .flat()
    .filter(
      (group): group is string => typeof group === 'string' && lookUp(settings.groups, group) !== undefined,
    );
  return ok({ name: canonicalName(claim, name.data), groups: [...new Set(groups)] });
}

/** Names only the kind of failure, since a provider's own words could quote the client secret. */
export function refusalForProvider(error: unknown): Refusal {
  const { error: answer, code } = error as { error?: unknown; code?: unknown };
  const kind = [answer, code].find(
    (word) => typeof word === 'string' && /^([a-z_]{1,40}|OAUTH_[A-Z_]+)$/.test(word),
  );
  const message =
    error instanceof MissingVariableError
      ? error.message
      : `The identity provider ${typeof kind === 'string' ? `did not complete the sign-in (${kind})` : 'could not be reached'}. Try again, or ask an operator.`;
  return { code: 'provider_unavailable', message };
}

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
  ): Promise<Provider> {
    const openId = await import('openid-client');
    const issuer = new URL(settings.issuer);
    const secret = fillVariables(settings.client_secret, environment);
    const client = await openId.discovery(issuer, settings.client_id, secret, undefined, {
      timeout: PROVIDER_TIMEOUT_SECONDS,
      // oxlint-disable-next-line typescript/no-deprecated -- The schema allows http only on loopback.
      execute: issuer.protocol === 'http:' ? [openId.allowInsecureRequests] : [],
    });
    return new Provider(openId, client, settings, callbackUrl);
  }

  async begin(next: string): Promise<{ url: string; flow: Flow }> {
    const { openId, client, settings } = this;
    const [state, nonce, verifier] = [
      openId.randomState(),
      openId.randomNonce(),
      openId.randomPKCECodeVerifier(),
    ];
    const url = openId.buildAuthorizationUrl(client, {
      state,
      nonce,
      redirect_uri: this.callbackUrl,
      scope: [...new Set(['openid', ...settings.scopes])].join(' '),
      code_challenge: await openId.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, flow: { state, nonce, verifier, next } };
  }

  async finish(requestUrl: string, { state, nonce, verifier }: Flow): Promise<Result<Identity>> {
    const { openId, client, settings } = this;
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await openId.authorizationCodeGrant(client, new URL(requestUrl, this.callbackUrl), checks);
    const signed = tokens.claims() as OpenId.IDToken;
    const { name_claim: nameClaim, groups_claim: groupsClaim } = settings;
    if ((nameClaim in signed && groupsClaim in signed) || !client.serverMetadata().userinfo_endpoint)
      return identityIn(signed, settings);
    const fetched = await openId.fetchUserInfo(client, tokens.access_token, signed.sub);
    // An email address and its `email_verified` must come from the same source.
    const naming: Claims = nameClaim in fetched ? fetched : signed;
    return identityIn({ ...naming, [groupsClaim]: signed[groupsClaim] ?? fetched[groupsClaim] }, settings);
  }
}
