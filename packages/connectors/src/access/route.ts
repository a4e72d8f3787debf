import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { Agent, buildConnector, type Dispatcher } from 'undici';
import { CONCURRENT_CALLS, poolSizeFor } from '../limits.ts';
import { Certificates, type Trust } from './certificates.ts';
import { AccessError, UnusableFileError } from './errors.ts';
import type { AccessCredential, RouteSettings } from './schema.ts';
import { openTunnel, parseProxy, type Proxy } from './tunnel.ts';

const MIN_VERDICT_MS = 50;
const MAX_VERDICT_MS = 1000;
const VERDICT_STEPS = 10;

/** A client learns the server's signature algorithms only from a request for its certificate. */
const awaitsVerdict = (socket: Socket): boolean =>
  socket instanceof TLSSocket && socket.getProtocol() === 'TLSv1.3' && socket.getSharedSigalgs().length > 0;

/**
 * In TLS 1.3 the client's handshake ends before the server has judged its certificate, and some servers refuse one by
 * just hanging up. A request that was written by then would be `unknown`, so the server is given time to object.
 */
async function afterVerdict(socket: Socket, handshakeMs: number, hasCertificate: boolean): Promise<Socket> {
  let alert: Error | undefined;
  socket.once('error', (error) => (alert = error));
  const waitMs = Math.min(MIN_VERDICT_MS + handshakeMs, MAX_VERDICT_MS);
  // After a busy spell one timer would fire before the socket had been read, so the wait has several steps.
  for (let step = 0; step < VERDICT_STEPS && socket.readable; step++) await sleep(waitMs / VERDICT_STEPS);
  if (socket.readable) return socket;
  socket.destroy();
  const why = hasCertificate ? "it refused the client's certificate" : 'it wants a client certificate';
  throw (
    alert ??
    new AccessError(`The server hung up after the TLS handshake: ${why}.`, { code: 'target_unreachable' })
  );
}

interface Way {
  readonly trust: Trust;
  readonly proxy: Proxy | undefined;
  readonly hasCertificate: boolean;
  readonly timeoutMs: number;
}

function connectorFor({ trust, proxy, hasCertificate, timeoutMs }: Way): buildConnector.connector {
  // Saying `rejectUnauthorized` keeps NODE_TLS_REJECT_UNAUTHORIZED from turning verification off.
  const connect = buildConnector({
    timeout: timeoutMs,
    secureContext: trust.identified,
    rejectUnauthorized: true,
  });

  async function open(options: buildConnector.Options): Promise<Socket> {
    const { hostname, port, protocol } = options;
    const isTls = protocol === 'https:';
    const authority = `${hostname.includes(':') ? `[${hostname}]` : hostname}:${port || (isTls ? 443 : 80)}`;
    const tunnel =
      proxy && (await openTunnel(proxy, authority, { timeoutMs, secureContext: trust.anonymous }));
    if (tunnel && !isTls) return tunnel;
    const startedAtMs = performance.now();
    const socket = await new Promise<Socket>((resolve, reject) => {
      connect({ ...options, httpSocket: tunnel }, (error, opened) =>
        error ? reject(error) : resolve(opened),
      );
    });
    return awaitsVerdict(socket)
      ? afterVerdict(socket, performance.now() - startedAtMs, hasCertificate)
      : socket;
  }
  return (options, callback) =>
    void open(options).then(
      (socket) => callback(null, socket),
      (error: unknown) => callback(error as Error, null),
    );
}

/** The sockets of one credential: through the connection's proxy, with its authorities and the client's certificate. */
export class Route {
  readonly #certificates: Certificates;
  /** Includes those that were replaced, and still have a request to finish. */
  readonly #open = new Set<Agent>();
  #current: { readonly trust: Trust; readonly agent: Agent } | undefined;
  #isClosed = false;

  constructor(
    private readonly settings: RouteSettings,
    private readonly context: { readonly folder: string; readonly timeoutMs: number },
  ) {
    this.#certificates = new Certificates(context.folder, settings.ca_file);
  }

  /** It reads the certificates for each request, and throws `AccessError` if they cannot be used. */
  dispatcherFor(credential: AccessCredential | undefined): Pick<Dispatcher, 'dispatch'> {
    return { dispatch: (options, handler) => this.#agentFor(credential).dispatch(options, handler) };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#open].map((agent) => agent.destroy()));
  }

  #trustFor(credential: AccessCredential | undefined): Trust {
    try {
      return this.#certificates.current(credential?.certificate);
    } catch (error) {
      if (!(error instanceof UnusableFileError)) throw error;
      throw new AccessError("One of the connection's certificates cannot be used.", {
        detail: error.message,
      });
    }
  }

  #agentFor(credential: AccessCredential | undefined): Agent {
    if (this.#isClosed) throw new Error('The connection is closed.');
    const trust = this.#trustFor(credential);
    if (this.#current?.trust === trust) return this.#current.agent;
    const { proxy } = this.settings;
    const agent = new Agent({
      connect: connectorFor({
        trust,
        proxy: proxy && parseProxy(proxy),
        hasCertificate: credential?.certificate !== undefined,
        timeoutMs: this.context.timeoutMs,
      }),
      connections: poolSizeFor(CONCURRENT_CALLS.http),
      // Only the caller's signal limits the wait for a reply, so that a late answer to a write is still recorded.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    const replaced = this.#current?.agent;
    const forget = () => replaced && this.#open.delete(replaced);
    replaced?.close().then(forget, forget);
    this.#open.add(agent);
    this.#current = { trust, agent };
    return agent;
  }
}
