import { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import type { SecureContext } from 'node:tls';
import { buildConnector, Client } from 'undici';
import { codeOf } from '../answers.ts';
import { describeTlsFault, describeWithCauses } from '../network.ts';
import { AccessError } from './errors.ts';
import { isProxyAddress, PROXY_RULE, type RouteSettings } from './schema.ts';

export interface Proxy {
  readonly origin: string;
  /** `USER:PASSWORD` */
  readonly account: string | undefined;
}

const unreachable = (summary: string, detail?: string) =>
  new AccessError(summary, { code: 'target_unreachable', detail });

/** An address from the environment may hold the account, as `HTTPS_PROXY` often does. */
export function parseProxy({ url, user, password = '' }: NonNullable<RouteSettings['proxy']>): Proxy {
  if (!isProxyAddress(url)) throw unreachable("The proxy's url cannot be used.", PROXY_RULE);
  const given = new URL(url);
  const inUrl = given.username === '' ? undefined : unescape(`${given.username}:${given.password}`);
  return { origin: given.origin, account: user === undefined ? inUrl : `${user}:${password}` };
}

function refusalOf(status: number, { account }: Proxy): string {
  const refused = `The proxy refused the tunnel with ${status}`;
  if (status !== 401 && status !== 407) return `${refused}.`;
  return `${refused}: ${account ? 'it does not accept the user and password' : 'it wants a user and a password'}.`;
}

/**
 * A socket that leads through the proxy to `HOST:PORT`. undici's `ProxyAgent` would not tell the proxy's faults from
 * the target's, nor let us see the socket before a request is written to it.
 */
export async function openTunnel(
  proxy: Proxy,
  authority: string,
  { timeoutMs, secureContext }: { timeoutMs: number; secureContext: SecureContext | undefined },
): Promise<Socket> {
  const connect = buildConnector({ timeout: timeoutMs, secureContext, rejectUnauthorized: true });
  const client = new Client(proxy.origin, { connect, headersTimeout: timeoutMs });
  const account = proxy.account && Buffer.from(proxy.account).toString('base64');
  const headers = { host: authority, ...(account && { 'proxy-authorization': `Basic ${account}` }) };
  const { socket, statusCode } = await client
    .connect({ path: authority, headers })
    .catch((error: unknown) => {
      const summary = `The proxy could not be reached (${codeOf(error) ?? 'no answer'}).`;
      throw unreachable(describeTlsFault(error, 'the proxy') ?? summary, describeWithCauses(error));
    })
    .finally(() => void client.destroy());
  socket.on('error', () => undefined);
  if (statusCode >= 200 && statusCode < 300 && socket instanceof Socket) return socket;
  socket.destroy();
  throw unreachable(refusalOf(statusCode, proxy));
}
