// A provider on loopback that answers in the shapes of five vendors.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { generateKeyPair, SignJWT } from 'jose';

const SCOPES = ['openid', 'email', 'profile'];
const BOTH_METHODS = ['client_secret_basic', 'client_secret_post'];
const ENTRA_GROUP_LIMIT = 200;

const unlessEmpty = (claim, values) => (values.length > 0 ? { [claim]: values } : {});

/** Each turns an account into what that vendor puts in the ID token and in userinfo, for the scopes that were asked. */
export const VENDORS = {
  Okta: {
    scopes: [...SCOPES, 'groups'],
    prompts: ['none', 'consent', 'login'],
    // It lists every method, but an application is registered with one.
    accepts: ['client_secret_basic'],
    idToken: ({ email, groups }, scopes) => ({
      ...{ ver: 1, amr: ['pwd'], idp: '00o1idp', email, preferred_username: email },
      ...(scopes.includes('groups') && unlessEmpty('groups', groups)),
    }),
    userInfo: ({ email, isVerified, groups }, scopes) => ({
      ...{ email, email_verified: isVerified, preferred_username: email },
      ...(scopes.includes('groups') && unlessEmpty('groups', groups)),
    }),
  },
  'Entra ID': {
    scopes: SCOPES,
    prompts: ['none', 'consent', 'login', 'select_account'],
    idToken: ({ email, isVerified, groups, securityGroups = [] }) => ({
      ...{ ver: '2.0', oid: 'aaaaaaaa-0000-1111-2222-bbbbbbbbbbbb', preferred_username: email },
      ...{ email, xms_edov: isVerified, ...unlessEmpty('roles', groups) },
      ...(securityGroups.length > ENTRA_GROUP_LIMIT
        ? {
            _claim_names: { groups: 'src1' },
            _claim_sources: { src1: { endpoint: 'https://graph.invalid' } },
          }
        : unlessEmpty('groups', securityGroups)),
    }),
    userInfo: ({ email }) => ({ email, name: 'Dana' }),
  },
  Cognito: {
    scopes: [...SCOPES, 'phone'],
    prompts: ['none', 'consent', 'login', 'select_account'],
    idToken: ({ email, isVerified, groups }) => ({
      ...{ token_use: 'id', 'cognito:username': 'dana', email, email_verified: isVerified },
      ...unlessEmpty('cognito:groups', groups),
    }),
    userInfo: ({ email, isVerified }) => ({ username: 'dana', email, email_verified: String(isVerified) }),
  },
  Google: {
    scopes: SCOPES,
    prompts: ['none', 'consent', 'select_account'],
    idToken: ({ email, isVerified, hd }) => ({ email, email_verified: isVerified, hd }),
    userInfo: ({ email, isVerified, hd }) => ({ email, email_verified: isVerified, hd }),
  },
  Keycloak: {
    scopes: [...SCOPES, 'roles'],
    prompts: ['none', 'consent', 'login'],
    idToken: (account) => ({ typ: 'ID', ...VENDORS.Keycloak.userInfo(account) }),
    userInfo: ({ email, isVerified, groups }) => ({
      ...{ preferred_username: 'dana', email, email_verified: isVerified },
      ...unlessEmpty(
        'groups',
        groups.map((group) => `/${group}`),
      ),
    }),
  },
};

/** Basic credentials are compared undecoded, as some providers do. */
function clientIn(headers, form) {
  const [, basic] = /^Basic (.+)$/.exec(headers.authorization ?? '') ?? [];
  return basic
    ? { method: 'client_secret_basic', credentials: atob(basic) }
    : { method: 'client_secret_post', credentials: `${form.get('client_id')}:${form.get('client_secret')}` };
}

/** Set `vendor`, `client` and `account` on the result. Whoever comes to `/authorize` is then that account. */
export async function startVendor() {
  const { privateKey } = await generateKeyPair('RS256');
  const grants = new Map();
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, stage.origin);
    const json = (status, body, headers?) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(body));
    if (pathname === '/authorize')
      return response.writeHead(302, { location: authorize(searchParams) }).end();
    if (pathname === '/token')
      return json(...(await redeem(request.headers, new URLSearchParams(await text(request)))));
    if (pathname === '/userinfo') {
      const { account, scopes } = grants.get(request.headers.authorization.replace('Bearer ', ''));
      return json(200, { sub: 'u1', ...stage.vendor.userInfo(account, scopes) });
    }
    if (request.url !== `${stage.client.path}/.well-known/openid-configuration`) return json(404, {});
    return json(200, {
      issuer: stage.origin + stage.client.path,
      authorization_endpoint: `${stage.origin}/authorize`,
      token_endpoint: `${stage.origin}/token`,
      userinfo_endpoint: `${stage.origin}/userinfo`,
      token_endpoint_auth_methods_supported: stage.vendor.lists ?? BOTH_METHODS,
    });
  });

  function authorize(asked) {
    const { vendor, account } = stage;
    const [scopes, code] = [asked.get('scope').split(' '), randomUUID()];
    const error =
      (!scopes.every((scope) => vendor.scopes.includes(scope)) && 'invalid_scope') ||
      (asked.has('prompt') && !vendor.prompts.includes(asked.get('prompt')) && 'invalid_request') ||
      (account.isUnassigned && 'access_denied');
    grants.set(code, { account, scopes, asked });
    const answer = new URLSearchParams({ state: asked.get('state'), ...(error ? { error } : { code }) });
    return `${asked.get('redirect_uri')}?${answer}`;
  }

  async function redeem(headers, form) {
    const { vendor, client } = stage;
    const { method, credentials } = clientIn(headers, form);
    if (!(vendor.accepts ?? BOTH_METHODS).includes(method) || credentials !== `${client.id}:${client.secret}`)
      return [
        401,
        { error: 'invalid_client', error_description: `AADSTS7000215: ${credentials} is wrong.` },
        method === 'client_secret_basic' && { 'www-authenticate': 'Basic realm="provider"' },
      ];
    const { account, scopes, asked } = grants.get(form.get('code'));
    const challenge = createHash('sha256').update(form.get('code_verifier')).digest('base64url');
    if (challenge !== asked.get('code_challenge') || form.get('redirect_uri') !== asked.get('redirect_uri'))
      return [400, { error: 'invalid_grant' }];
    const idToken = await new SignJWT({
      sub: 'u1',
      nonce: asked.get('nonce'),
      ...vendor.idToken(account, scopes),
    })
      .setProtectedHeader({ alg: 'RS256' })
      .setIssuer(stage.origin + client.path)
      .setAudience(client.id)
      .setIssuedAt()
      .setExpirationTime('5m')
      .sign(privateKey);
    return [200, { access_token: form.get('code'), token_type: 'Bearer', id_token: idToken }];
  }

  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stage = { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
  return stage;
}
