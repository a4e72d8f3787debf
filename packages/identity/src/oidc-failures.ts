import { MissingVariableError } from '@countersign/config';
import type { Refusal } from '@countersign/core';

/** The `message` is for the person who tried to sign in. */
export interface SignInRefusal extends Refusal {
  /** For an operator: what went wrong, and the setting that mends it. */
  readonly cause?: string;
}

export type ProviderStep = 'discovery' | 'token' | 'userinfo';

const STEPS: Readonly<Record<ProviderStep, string>> = {
  discovery: "Reading the provider's metadata",
  token: 'Getting the ID token',
  userinfo: "Reading the provider's userinfo",
};

const TOO_SLOW = 'The provider did not answer in time.';
const WRONG_CLIENT =
  'The provider refused the client. Check `client_id`, the secret and its expiry, and that `client_auth` is the method that the client was registered with.';

/** By OAuth's error code, or by that of `openid-client`. */
const ADVICE = new Map([
  ['access_denied', 'The person cancelled, or the provider has not assigned them to this application.'],
  ['invalid_client', WRONG_CLIENT],
  ['unauthorized_client', `${WRONG_CLIENT} It must be allowed the authorization code flow.`],
  ['invalid_scope', 'The provider does not offer this client one of the `scopes`.'],
  ['invalid_grant', 'The code was used or has expired, or the redirect address does not match `public_url`.'],
  ['OAUTH_TIMEOUT', TOO_SLOW],
  ['OAUTH_JWT_TIMESTAMP_CHECK_FAILED', "The token's times are not current. Check this host's clock."],
  ['OAUTH_JWT_CLAIM_COMPARISON_FAILED', 'The token is for another issuer, client or sign-in.'],
]);

const STEP_ADVICE: Readonly<Record<ProviderStep, string>> = {
  discovery: 'Check that `issuer` is exactly the one in its /.well-known/openid-configuration.',
  token: "The provider's own log may say more.",
  userinfo: "The provider's own log may say more.",
};

interface ProviderError {
  readonly error?: unknown;
  readonly error_description?: unknown;
  readonly code?: unknown;
  readonly status?: unknown;
  readonly cause?: { readonly code?: unknown; readonly status?: unknown };
}

const matching = (pattern: RegExp, text: unknown) =>
  typeof text === 'string' ? pattern.exec(text)?.[0] : undefined;

/** Quotes only codes, since a provider's own words could hold the client secret. */
function causeOf(step: ProviderStep, error: ProviderError): string {
  const status = [error.status, error.cause?.status].find((given) => typeof given === 'number');
  // A client that is refused over Basic gets a challenge, and the library then does not read the body.
  const isClientRefused = step === 'token' && status === 401;
  const kind =
    matching(/^[a-z_]{1,40}$/, error.error) ??
    (isClientRefused ? 'invalid_client' : matching(/^OAUTH_[A-Z_]+$/, error.code));
  const codes = [
    kind ?? matching(/^[A-Z_]{1,60}$/, error.cause?.code),
    status && `HTTP ${status}`,
    matching(/\bAADSTS\d{1,10}\b/, error.error_description),
  ].filter(Boolean);
  const advice =
    kind === undefined
      ? 'Check `issuer`, and that the approval service can reach the provider and trusts its certificate.'
      : (ADVICE.get(kind) ?? STEP_ADVICE[step]);
  return `${STEPS[step]} failed${codes.length > 0 ? ` (${codes.join(', ')})` : ''}. ${advice}`;
}

export function refusalForProvider(step: ProviderStep, thrown: unknown): SignInRefusal {
  const error = thrown as ProviderError;
  const cause = thrown instanceof MissingVariableError ? thrown.message : causeOf(step, error);
  if (error.error === 'access_denied')
    return {
      code: 'forbidden',
      message:
        'The sign-in was cancelled, or your sign-in service does not open Countersign to this account.',
      cause,
    };
  const message =
    'Countersign and your sign-in service could not complete the sign-in. Try again, or ask an operator.';
  return { code: 'provider_unavailable', message, cause };
}
