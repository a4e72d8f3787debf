import { randomBytes } from 'node:crypto';
import { InputError, isJsonObject, type Json } from '@countersign/core';
import { DeadlineError, withDeadline } from '@countersign/process';
import {
  registerClient,
  selectClientAuthMethod,
  startAuthorization,
  validateAuthorizationResponseIssuer,
  type FetchLike,
  type OAuthClientInformationMixed,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import { Access, type AccessContext } from '../access/access.ts';
import { LoginFile } from '../access/login-file.ts';
import {
  isSecureAddress,
  type AccessCredential,
  type LoginSettings,
  type RouteSettings,
} from '../access/schema.ts';
import { purposeOf } from '../access/stored-login.ts';
import { requestToken } from '../access/token-endpoint.ts';
import type { CredentialUse } from '../connector.ts';
import { lowerCased, type Headers } from '../http/headers.ts';
import { describeTlsFault, describeWithCauses } from '../network.ts';
import { boundedTo, fetchAs, type Sender } from './http-transport.ts';
import { discoverAuthority, type Authority } from './login-discovery.ts';
import { listenForRedirect, type Redirect } from './login-redirect.ts';

const MAX_METADATA_BYTES = 1024 * 1024;
const MAX_WAIT_MINUTES = 10;

export interface ConnectionToLogIn {
  readonly settings: RouteSettings & { readonly headers?: Headers };
  readonly credential: AccessCredential;
  readonly use: CredentialUse;
  readonly context: AccessContext;
}

/** Sends a person to `url`. If their browser cannot reach this machine, the address that it ends at goes to `offer`. */
export type LoginDialog = (url: string, offer: Redirect['offer']) => void;

/** Many servers write null for a field that they do not set, which the SDK refuses. */
function withoutNulls(text: string): string {
  try {
    const json = JSON.parse(text) as Json;
    if (!isJsonObject(json)) return text;
    return JSON.stringify(Object.fromEntries(Object.entries(json).filter(([, value]) => value !== null)));
  } catch {
    return text;
  }
}

/** The MCP server names the addresses that are asked, so each is bounded and must be secure. */
const metadataFetch =
  (sender: Sender, timeoutMs: number): FetchLike =>
  async (url, init) => {
    if (!isSecureAddress(String(url))) throw new InputError(`The address ${String(url)} does not use https.`);
    const response = await fetchAs(sender, url, { ...init, signal: AbortSignal.timeout(timeoutMs) });
    const bounded = new Response(
      response.body?.pipeThrough(boundedTo(MAX_METADATA_BYTES, undefined)),
      response,
    );
    const isJson = bounded.body && bounded.headers.get('content-type')?.includes('json');
    return isJson ? new Response(withoutNulls(await bounded.text()), response) : bounded;
  };

async function clientFor(
  { client_id: id, client_secret: secret }: LoginSettings,
  { issuer, metadata, scope }: Authority,
  redirectUri: string,
  fetchFn: FetchLike,
): Promise<OAuthClientInformationMixed> {
  if (id !== undefined) return { client_id: id, client_secret: secret };
  if (!metadata.registration_endpoint) {
    throw new InputError(
      `${issuer} does not let clients register themselves. Register one there, and give its client_id and redirect_uri under login.`,
    );
  }
  const { token_endpoint_auth_methods_supported: methods = ['none'], grant_types_supported: grants } =
    metadata;
  const clientMetadata = {
    client_name: 'Countersign',
    application_type: 'native',
    redirect_uris: [redirectUri],
    grant_types: [
      'authorization_code',
      ...(grants?.includes('refresh_token') === false ? [] : ['refresh_token']),
    ],
    response_types: ['code'],
    token_endpoint_auth_method:
      ['none', 'client_secret_post'].find((method) => methods.includes(method)) ?? 'client_secret_basic',
  };
  // oxlint-disable-next-line typescript/no-deprecated -- Its successor needs a public web page for the client.
  return registerClient(issuer, { metadata, clientMetadata, scope, fetchFn });
}

async function codeFrom({ returned }: Redirect, { metadata }: Authority): Promise<string> {
  const parameters = await withDeadline(MAX_WAIT_MINUTES * 60_000, () => returned).catch((error: unknown) => {
    throw error instanceof DeadlineError
      ? new InputError(`Nobody logged in within ${MAX_WAIT_MINUTES} minutes.`)
      : error;
  });
  validateAuthorizationResponseIssuer({
    iss: parameters.get('iss') ?? undefined,
    expectedIssuer: metadata.issuer,
    issParameterSupported: metadata.authorization_response_iss_parameter_supported === true,
  });
  const code = parameters.get('code');
  if (code) return code;
  const why = [parameters.get('error') ?? 'no code', parameters.get('error_description')].filter(Boolean);
  throw new InputError(`The authorization server refused: ${why.join(': ')}`);
}

async function authorise(
  { settings, credential, use, context }: ConnectionToLogIn,
  access: Access,
  { redirect, state, dialog }: { redirect: Redirect; state: string; dialog: LoginDialog },
): Promise<{ canRefresh: boolean }> {
  const [{ url = '' }, { login = {} }, { keeper }] = [settings, credential, context];
  const file = new LoginFile(keeper.loginsFolder, keeper.connection, use);
  const fetchFn = metadataFetch({ access, credential }, context.timeoutMs);
  const headers = { ...lowerCased(settings.headers), ...lowerCased(credential.headers) };
  const authority = await discoverAuthority({ url, headers, login }, fetchFn);
  const { issuer, metadata, resource, scope } = authority;
  const known = await clientFor(login, authority, redirect.uri, fetchFn);
  if (known.client_secret) keeper.conceal(known.client_secret, use);
  const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, {
    metadata,
    clientInformation: known,
    redirectUrl: redirect.uri,
    scope,
    state,
    resource,
  });
  dialog(authorizationUrl.href, redirect.offer);
  const code = await codeFrom(redirect, authority);
  for (const secret of [code, codeVerifier]) keeper.conceal(secret, use);

  const method = selectClientAuthMethod(known, metadata.token_endpoint_auth_methods_supported ?? []);
  const secret = method === 'none' ? undefined : known.client_secret;
  const auth = method === 'client_secret_basic' ? 'basic' : 'post';
  const client = { tokenUrl: metadata.token_endpoint, id: known.client_id, auth } as const;
  const grant = await requestToken(
    { ...client, secret },
    {
      grant_type: 'authorization_code',
      code,
      code_verifier: codeVerifier,
      redirect_uri: redirect.uri,
      resource,
    },
    access.tokenCallFor(credential),
  );
  const stored = login.client_id === undefined ? { ...client, secret } : client;
  await file.whileLocked(() =>
    file.write({ madeFor: purposeOf(url, login), client: stored, resource, ...grant }),
  );
  return { canRefresh: grant.refreshToken !== undefined };
}

/** The authorization code flow with PKCE. Any failure is an `InputError`, which may quote what a server said. */
export async function logIn(
  connection: ConnectionToLogIn,
  dialog: LoginDialog,
): Promise<{ canRefresh: boolean }> {
  const { settings, credential, use, context } = connection;
  const state = randomBytes(24).toString('base64url');
  const redirect = await listenForRedirect(credential.login?.redirect_uri, state);
  const access = new Access(settings, context, use);
  try {
    return await authorise(connection, access, { redirect, state, dialog });
  } catch (error) {
    if (error instanceof z.ZodError) {
      const faults = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      throw new InputError(`The authorization server's reply cannot be used. ${faults.join('. ')}.`);
    }
    throw new InputError(describeTlsFault(error, 'a server') ?? describeWithCauses(error));
  } finally {
    redirect.close();
    await access.close();
  }
}
