import { json } from 'node:stream/consumers';
import { InputError, messageOf } from '@countersign/core';
import { DEFAULT_PORT } from './options.ts';
import { send } from './send.ts';

interface RemoteRequest {
  readonly method?: 'GET' | 'POST' | 'DELETE';
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly body?: object;
}

/** An id stays one segment of the path, whatever was typed. */
export function pathTo(collection: string, id: string, verb?: string): string {
  if (!/^[\w-]+$/.test(id)) throw new InputError(`${JSON.stringify(id)} is not an id.`);
  return ['/v1', collection, id, ...(verb ? [verb] : [])].join('/');
}

export async function request(
  path: string,
  { body, method = body ? 'POST' : 'GET', query = {} }: RemoteRequest = {},
) {
  const { COUNTERSIGN_URL: origin = `http://127.0.0.1:${DEFAULT_PORT}`, COUNTERSIGN_TOKEN: token = '' } =
    process.env;
  if (!/^[\w.-]+$/.test(token.trim())) {
    throw new InputError('Set COUNTERSIGN_TOKEN to a token. `countersign token create NAME` makes one.');
  }
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  const url = `${origin.replace(/\/$/, '')}${path}?${new URLSearchParams(given).toString()}`;
  const response = await send(url, {
    method,
    headers: {
      accept: '*/*',
      'user-agent': 'node',
      authorization: `Bearer ${token.trim()}`,
      ...(body && { 'content-type': 'application/json' }),
    },
    body: body && JSON.stringify(body),
  }).catch((error: unknown) => {
    throw new InputError(
      `Cannot reach Countersign at ${origin}: ${messageOf(error)}. Is it running? Check COUNTERSIGN_URL.`,
    );
  });
  const { statusCode: status = 0 } = response;
  if (status >= 200 && status < 300) return { url, body: response };
  const problem = (await json(response).catch(() => ({}))) as { code?: string; detail?: string };
  throw new InputError(
    `${problem.code ?? status}: ${problem.detail ?? `${origin} did not answer as Countersign.`}`,
  );
}

export async function call<Reply>(path: string, options?: RemoteRequest): Promise<Reply> {
  return (await json((await request(path, options)).body)) as Reply;
}
