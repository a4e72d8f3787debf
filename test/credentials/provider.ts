import Provider from 'oidc-provider';
import { serve, target } from './parts.ts';

/**
 * A real authorization server, and a target that takes its tokens. It rotates refresh tokens, and ends a login whose
 * old one is used again. Whoever it asks agrees to everything, unless `refuses` is set.
 */
export async function protectedShop({ clients = [], registers = true } = {}) {
  const authority = { grants: [], secrets: [], refuses: false, revoked: new Set(), isDown: false };
  const { url } = await serve(async (request, response) => {
    if (authority.isDown) return void response.writeHead(503).end();
    if (!request.url.startsWith('/interaction/')) return handle(request, response);
    if (authority.refuses) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: 'ann', clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, 'orders');
    const result = { login: { accountId: 'ann' }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  const provider = new Provider(url, {
    clients,
    scopes: ['openid', 'offline_access', 'orders'],
    cookies: { keys: ['for this test'] },
    rotateRefreshToken: true,
    ttl: {
      AccessToken: 600,
      ClientCredentials: 600,
      Grant: 600,
      Interaction: 600,
      RefreshToken: 600,
      Session: 600,
    },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      registration: { enabled: registers },
      resourceIndicators: { getResourceServerInfo: (_, audience) => ({ scope: 'orders', audience }) },
    },
  });
  provider.on('grant.success', ({ oidc, body }) => {
    authority.grants.push(oidc.params.grant_type);
    authority.secrets.push(...[body.access_token, body.refresh_token].filter(Boolean));
  });
  const handle = provider.callback();

  const find = async (token) =>
    (await provider.AccessToken.find(token)) ?? provider.ClientCredentials.find(token);
  const shop = await target(
    async (token) => token && !authority.revoked.has(token) && (await find(token))?.aud === `${shop.url}/mcp`,
  );
  shop.metadata = { resource: `${shop.url}/mcp`, authorization_servers: [url], scopes_supported: ['orders'] };
  return {
    shop,
    authority: Object.assign(authority, {
      url,
      /** The target refuses every access token so far. */
      revokeTokens: () => authority.secrets.forEach((token) => authority.revoked.add(token)),
      async endLogins() {
        for (const token of authority.secrets) await (await provider.RefreshToken.find(token))?.destroy();
        authority.revokeTokens();
      },
    }),
  };
}

/** Follows redirects as a browser does while they stay at the authorization server, and gives the next address. */
export async function browse(address) {
  const cookies = new Map();
  let url = new URL(address);
  for (const { origin } = url; url.origin === origin;) {
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    if (!response.headers.has('location')) throw new Error(await response.text());
    url = new URL(response.headers.get('location'), url);
  }
  return url.href;
}
