import { InputError } from '@countersign/core';
import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type AuthorizationServerMetadata,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { isSecureAddress, type LoginSettings } from '../access/schema.ts';
import type { Headers } from '../http/headers.ts';

export interface Authority {
  readonly issuer: string;
  readonly metadata: AuthorizationServerMetadata;
  /** What the tokens are asked for. Servers of the first revision with authorization name none. */
  readonly resource: string | undefined;
  readonly scope: string | undefined;
}

/** A request with no token, whose refusal may say where the server's metadata is and which scopes it wants. */
async function challengeOf(url: string, headers: Headers, fetchFn: FetchLike) {
  const response = await fetchFn(url, {
    method: 'POST',
    headers: {
      ...headers,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/** Finds out who issues an MCP server's tokens, and what to ask them for. */
export async function discoverAuthority(
  { url, headers, login }: { url: string; headers: Headers; login: LoginSettings },
  fetchFn: FetchLike,
): Promise<Authority> {
  const { resourceMetadataUrl, scope: wanted } = await challengeOf(url, headers, fetchFn);
  const found = await discoverOAuthServerInfo(url, { resourceMetadataUrl, fetchFn });
  const { resource, scopes_supported: supported } = found.resourceMetadata ?? {};
  // Otherwise a server could have us fetch it a token for another one.
  if (
    resource !== undefined &&
    !checkResourceAllowed({ requestedResource: url, configuredResource: resource })
  )
    throw new InputError(`The MCP server asks for a token for ${resource}, which is not its own address.`);

  const issuer = login.issuer ?? found.authorizationServerUrl;
  const metadata = login.issuer
    ? await discoverAuthorizationServerMetadata(issuer, { fetchFn })
    : found.authorizationServerMetadata;
  if (!metadata) throw new InputError(`No authorization server describes itself at ${issuer}.`);
  for (const endpoint of [metadata.authorization_endpoint, metadata.token_endpoint])
    if (!isSecureAddress(endpoint)) throw new InputError(`The endpoint ${endpoint} does not use https.`);

  const scopes = login.scopes ?? wanted?.split(' ') ?? supported ?? [];
  // OpenID providers give a refresh token only with this scope.
  const offline = scopes.length > 0 && metadata.scopes_supported?.includes('offline_access');
  const scope = [...new Set([...scopes, ...(offline ? ['offline_access'] : [])])].join(' ');
  return { issuer, metadata, resource, scope: scope || undefined };
}
