import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError } from '@countersign/core';
import { codeOf } from '../answers.ts';

const ANY_PORT = 'http://127.0.0.1:0/callback';

export interface Redirect {
  readonly uri: string;
  /** The parameters of the first return that carries our `state`. */
  readonly returned: Promise<URLSearchParams>;
  /** Takes an address that the browser ended at. False if it does not belong to this login. */
  readonly offer: (address: string) => boolean;
  close(): void;
}

/** Waits on loopback for the browser to come back from the authorization server. */
export async function listenForRedirect(configured: string | undefined, state: string): Promise<Redirect> {
  const url = new URL(configured ?? ANY_PORT);
  let resolve: (parameters: URLSearchParams) => void;
  const returned = new Promise<URLSearchParams>((settle) => (resolve = settle));
  function offer(address: string): boolean {
    const parameters = URL.canParse(address, url.href) ? new URL(address, url).searchParams : undefined;
    if (parameters?.get('state') !== state) return false;
    resolve(parameters);
    return true;
  }
  const server = createServer((request, response) => {
    const isOurs = offer(request.url ?? '');
    response
      .writeHead(isOurs ? 200 : 400, {
        'content-type': 'text/plain',
        'cache-control': 'no-store',
        connection: 'close',
      })
      .end(
        isOurs
          ? 'You can close this tab. The terminal says how the login ended.'
          : 'This is not the login that Countersign is waiting for.',
      );
  });
  const host = url.hostname === '[::1]' ? '::1' : '127.0.0.1';
  await once(server.listen(Number(url.port || 80), host), 'listening').catch((error: unknown) => {
    throw new InputError(`Cannot listen on ${url.host} for the browser's return (${codeOf(error) ?? ''}).`);
  });
  url.port = String((server.address() as AddressInfo).port);
  return { uri: configured ?? url.href, returned, offer, close: () => server.close().closeAllConnections() };
}
