import { InputError, messageOf } from '@countersign/core';
import { DEFAULT_PORT } from './options.ts';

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
  const response = await fetch(
    `${origin.replace(/\/$/, '')}${path}?${new URLSearchParams(given).toString()}`,
    {
      method,
      redirect: 'error',
      headers: {
        authorization: `Bearer ${token.trim()}`,
        ...(body && { 'content-type': 'application/json' }),
      },
      body: body && JSON.stringify(body),
    },
  ).catch((error: unknown) => {
    const cause = messageOf((error as Error).cause ?? error);
    throw new InputError(
      `Cannot reach Countersign at ${origin}: ${cause}. Is it running? Check COUNTERSIGN_URL.`,
    );
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as { code?: string; detail?: string };
  throw new InputError(
    `${problem.code ?? response.status}: ${problem.detail ?? `${origin} did not answer as Countersign.`}`,
  );
}

export async function call<Reply>(path: string, options?: RemoteRequest): Promise<Reply> {
  return (await (await request(path, options)).json()) as Reply;
}
