import type { JsonObject } from '@countersign/core';
import * as z from 'zod';
import type { ConfigFault } from '../connector.ts';
import { credentialHeadersSchema } from '../http/headers.ts';
import { keysIn } from '../steps.ts';
import { readsEnvironment } from '../written.ts';

const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]']);

export const SECURE_RULE = 'Write an https:// address with no user name. Only loopback may use http://.';
export const PROXY_RULE = 'Write http://HOST:PORT or https://HOST:PORT.';
const REDIRECT_RULE = 'Write an address on loopback, such as http://127.0.0.1:8976/callback.';

const parsed = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);

/** Whether a secret may be sent to this address. */
export function isSecureAddress(text: string): boolean {
  const url = parsed(text);
  if (!url || url.username !== '' || url.password !== '') return false;
  return url.protocol === 'https:' || (url.protocol === 'http:' && LOOPBACK.has(url.hostname));
}

export const isProxyAddress = (text: string): boolean =>
  /^https?:\/\/[^/?#]+\/?$/i.test(text) && URL.canParse(text);

const isRedirectAddress = (text: string): boolean =>
  /^http:\/\/[^/?#]+:\d+(\/[^?#]*)?$/.test(text) && isSecureAddress(text);

const text = z.string().min(1);
const scopes = z.array(text).optional().describe('The scopes to ask for.');

export const routeKeys = {
  ca_file: text.optional().describe('A PEM file with authorities to trust, besides the public ones.'),
  proxy: z
    .strictObject({
      url: text.refine((url) => !url.includes('@'), "Give the proxy's credentials as user and password."),
      user: text.optional(),
      password: text
        .refine(readsEnvironment, 'must come from the environment, such as "${PROXY_PASSWORD}".')
        .optional(),
    })
    .optional()
    .describe('An outbound proxy, which is asked for a tunnel with CONNECT.'),
};

const oauthSchema = z.strictObject({
  token_url: text.describe("The authorization server's token endpoint."),
  client_id: text,
  client_secret: text.optional().describe('Leave it out if the certificate authenticates the client.'),
  client_auth: z
    .enum(['basic', 'post'])
    .optional()
    .describe('How the secret is sent. By default basic is tried, and post if that is refused.'),
  scopes,
  audience: text.optional(),
  resource: z
    .union([text, z.literal(false)])
    .optional()
    .describe("What the token is for. For mcp without an audience, the default is the server's url."),
});

export const loginSchema = z
  .strictObject({
    client_id: text
      .optional()
      .describe('A client that you registered. By default one is registered for you.'),
    client_secret: text.optional(),
    issuer: text.optional().describe('The authorization server. By default the MCP server names it.'),
    redirect_uri: text
      .optional()
      .describe('Where the browser returns to. The default is /callback on a free port of 127.0.0.1.'),
    scopes,
  })
  .describe('Use the tokens that `countersign login` has stored.');

export const credentialKeys = {
  headers: credentialHeadersSchema
    .optional()
    .describe('Headers that authenticate. They are never shown or recorded.'),
  oauth: oauthSchema.optional().describe('Get tokens with OAuth 2 client credentials.'),
  certificate: z
    .strictObject({
      cert_file: text.describe('A PEM file with the certificate, followed by any intermediate ones.'),
      key_file: text.describe('A PEM file with its private key.'),
      passphrase: text.optional().describe('If the key is encrypted.'),
    })
    .optional()
    .describe('A client certificate.'),
};

export type OAuthClient = z.infer<typeof oauthSchema>;
export type LoginSettings = z.infer<typeof loginSchema>;
export type RouteSettings = z.infer<z.ZodObject<typeof routeKeys>> & { readonly url?: string };
export type AccessCredential = z.infer<z.ZodObject<typeof credentialKeys>> & {
  readonly login?: LoginSettings;
};

const faultIf = (isWrong: unknown, path: readonly string[], message: string): ConfigFault[] =>
  isWrong ? [{ path, message }] : [];

/** An address that reads the environment can only be checked once that is filled in. */
const isUnfit = (address: string | undefined, isFit: (text: string) => boolean) =>
  address !== undefined && !readsEnvironment(address) && !isFit(address);

/** Whether the connection certainly makes no TLS handshake, so that an authority or a certificate would do nothing. */
const isAllPlain = ({ url = '' }: RouteSettings, credentials: readonly (AccessCredential | undefined)[]) =>
  [url, ...credentials.flatMap((given) => given?.oauth?.token_url ?? (given?.login ? '' : []))].every((to) =>
    /^http:/i.test(to),
  );

const NEEDS_TLS = 'does nothing without TLS. Use an https:// url, or remove this.';

function validateCredential(settings: RouteSettings, credential: AccessCredential): ConfigFault[] {
  const { headers = {}, oauth, login, certificate } = credential;
  const [source] = keysIn(credential, ['oauth', 'login']);
  return [
    ...faultIf(isUnfit(oauth?.token_url, isSecureAddress), ['oauth', 'token_url'], SECURE_RULE),
    ...faultIf(isUnfit(login?.issuer, isSecureAddress), ['login', 'issuer'], SECURE_RULE),
    ...faultIf(isUnfit(login?.redirect_uri, isRedirectAddress), ['login', 'redirect_uri'], REDIRECT_RULE),
    ...faultIf(oauth && login, ['login'], 'A credential has one source of tokens. Keep oauth or login.'),
    ...Object.keys(headers).flatMap((name) =>
      faultIf(
        source && name.toLowerCase() === 'authorization',
        ['headers', name],
        `The token from ${source ?? ''} goes in this header. Remove one of them.`,
      ),
    ),
    ...faultIf(
      oauth && !oauth.client_secret && !certificate,
      ['oauth', 'client_secret'],
      'is missing. Add it, or a certificate that authenticates the client.',
    ),
    ...faultIf(
      login?.client_secret && !(login.client_id && login.issuer),
      ['login', 'client_secret'],
      'needs client_id and issuer, so that the MCP server cannot choose who is sent the secret.',
    ),
    ...faultIf(
      login && isUnfit(settings.url, isSecureAddress),
      ['login'],
      'needs a connection whose url is https://, or on loopback.',
    ),
    ...faultIf(certificate && isAllPlain(settings, [credential]), ['certificate'], NEEDS_TLS),
  ];
}

/** Finds the keys of an `http` or `mcp` connection that contradict each other, or could have no effect. */
export function validateAccess(
  settings: RouteSettings,
  credentials: { readonly read?: AccessCredential; readonly write?: AccessCredential },
): ConfigFault[] {
  const { ca_file: authority, proxy } = settings;
  const isPlain = isAllPlain(settings, Object.values(credentials)) && /^http:/i.test(proxy?.url ?? 'http:');
  return [
    ...faultIf(isUnfit(proxy?.url, isProxyAddress), ['proxy', 'url'], PROXY_RULE),
    ...faultIf(authority && isPlain, ['ca_file'], NEEDS_TLS),
    ...faultIf(proxy?.password && !proxy.user, ['proxy', 'user'], 'is missing. A password needs it.'),
    ...(['read', 'write'] as const).flatMap((use) =>
      validateCredential(settings, credentials[use] ?? {}).map(({ path, message }) => ({
        path: [use, ...path],
        message,
      })),
    ),
  ];
}

/** A credential without its addresses, scopes, file names and other keys that only say how a secret is used. */
export const secretPartsOf = ({ oauth, login, certificate, ...rest }: AccessCredential): JsonObject => ({
  ...rest,
  client_secret: oauth?.client_secret ?? login?.client_secret ?? null,
  passphrase: certificate?.passphrase ?? null,
});
