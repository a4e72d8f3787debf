import { Http, isHandoff, tokenIn, type HttpOptions, type Request } from './http.ts';
import type { Intake } from './types.ts';

export interface ClientOptions extends HttpOptions {
  /** Takes the place of HTTP. Without a token, calls have the authority of its key. See `connectKafka`. */
  readonly intake?: Intake;
}

export interface Transport {
  send<Reply>(request: Request): Promise<Reply>;
}

export function transportFor(options: ClientOptions): Transport {
  const token = tokenIn(options);
  const { intake } = options;
  const send = intake?.send;
  if (!send) {
    const http = new Http(options);
    if (!intake || !isHandoff(token)) return http;
    throw new TypeError(
      "A handoff cannot be used with an `intake` that does not seal, since its key has the agent's whole authority. Create a new key, or leave `intake` out.",
    );
  }
  // An empty token must not stand for the key, whose authority may be wider than was meant.
  if (options.token !== undefined && !token) throw new TypeError('`token` is empty.');
  return { send: (request) => send({ ...request, token: token || undefined }) };
}
