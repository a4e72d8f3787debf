import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { invalidRequest, type Refusal, type Result } from '@countersign/core';
import type { Logger } from '@countersign/process';
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import { Bodies, BODY_LIMITS, callerOf, SMALL_BODY_BYTES, type BodyLimits } from './bodies.ts';
import type { Admitted, Gate } from './gate.ts';
import { parseBody, parseInput } from './input.ts';
import { limitFor, OPEN_REQUEST_LIMITS, OpenRequests, type OpenRequestLimits } from './open-requests.ts';
import { MAX_BODY_BYTES, refusalForError, sendProblem } from './problem.ts';
import type { Reply, Route } from './route.ts';
import { MAX_UNREAD_BYTES, UnreadReplies } from './unread-replies.ts';

const RECEIVE_TIMEOUT_MS = 30_000;
const IDLE_SWEEP_MS = 25;

/** Routes parse their input with zod, so Fastify need not load its own schema compilers. */
function noCompiler(): never {
  throw new Error('A route must not have a Fastify schema.');
}

async function* asJsonLines(items: AsyncIterable<object>): AsyncIterable<string> {
  for await (const item of items) yield `${JSON.stringify(item)}\n`;
}

async function* asOnlyPage(items: AsyncIterable<object>): AsyncIterable<string> {
  let separator = '';
  yield '{"items":[';
  for await (const item of items) {
    yield separator + JSON.stringify(item);
    separator = ',';
  }
  yield '],"next":null}';
}

function send(reply: FastifyReply, result: Result<Reply>): FastifyReply {
  if (!result.ok) return sendProblem(reply, result.reason);
  const { body, lines, items, created } = result.value;
  // As objects, sixteen lines would be read ahead, however large they were.
  if (lines)
    return reply.type('application/jsonl').send(Readable.from(asJsonLines(lines), { objectMode: false }));
  if (items)
    return reply
      .type('application/json; charset=utf-8')
      .send(Readable.from(asOnlyPage(items), { objectMode: false }));
  return reply.code(created ? 201 : 200).send(body);
}

interface ServerOptions {
  /** Told the code of each reply with the status 429. */
  readonly onOverload?: (code: string) => void;
  readonly limits?: OpenRequestLimits;
  readonly bodyLimits?: BodyLimits;
  readonly maxUnreadBytes?: number;
}

/** The HTTP edge that services mount their routes on. */
export class Server {
  readonly app: FastifyInstance;
  readonly bodies: Bodies;
  private readonly unread: UnreadReplies;
  private readonly admitted = new WeakMap<FastifyRequest, Admitted>();
  private readonly open = new Map<FastifyReply, AbortController>();
  private readonly openByCaller = new OpenRequests();
  private readonly sockets = new Set<Socket>();
  private readonly limits: OpenRequestLimits;
  private isClosing = false;

  constructor(
    readonly gate: Gate,
    logger: Logger,
    {
      onOverload,
      limits = OPEN_REQUEST_LIMITS,
      bodyLimits = BODY_LIMITS,
      maxUnreadBytes = MAX_UNREAD_BYTES,
    }: ServerOptions = {},
  ) {
    this.limits = limits;
    this.bodies = new Bodies(bodyLimits, (reply) => this.signalFor(reply));
    this.unread = new UnreadReplies(maxUnreadBytes);
    this.app = Fastify({
      // Only a route that knows its caller takes more, since only then can a body be counted against someone.
      bodyLimit: SMALL_BODY_BYTES,
      requestTimeout: RECEIVE_TIMEOUT_MS,
      schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
      frameworkErrors: (error, _, reply) => void sendProblem(reply, invalidRequest(error.message)),
    });
    this.app.server.on('connection', (socket) => {
      this.sockets.add(socket);
      socket.once('close', () => this.sockets.delete(socket));
    });
    this.app.removeAllContentTypeParsers();
    this.app.addContentTypeParser(
      'application/json',
      { parseAs: 'buffer' },
      (request: FastifyRequest, body: Buffer) =>
        this.bodies.isExpected(request) ? Promise.resolve(body) : Promise.resolve(body).then(parseBody),
    );
    this.app.addHook('onSend', (request, reply, payload, done) => {
      reply.header('x-content-type-options', 'nosniff');
      if (!reply.hasHeader('cache-control')) reply.header('cache-control', 'no-store');
      // A kept-alive connection would hold the shutdown up.
      if (this.isClosing) reply.header('connection', 'close');
      if (reply.statusCode === 429) onOverload?.((JSON.parse(payload as string) as Refusal).code);
      if (typeof payload !== 'string' || payload.length <= SMALL_BODY_BYTES) {
        done(null, payload);
        return;
      }
      // As text, a reply would stay on the heap until a slow caller had read all of it.
      const bytes = Buffer.from(payload);
      const admitted = this.admitted.get(request);
      if (admitted) this.unread.add(callerOf(admitted.principal), reply, bytes.length);
      done(null, bytes);
    });
    // A handler for unknown routes would run only once their bodies had been read.
    this.app.addHook('onRequest', (request, reply, done) => {
      if (request.is404)
        sendProblem(reply, { code: 'not_found', message: 'There is no such route here. See /openapi.json.' });
      else done();
    });
    this.app.setErrorHandler((error, request, reply) => {
      const refusal = refusalForError(error);
      // Hanging up on a caller who is still sending would lose them this answer. The rest is discarded unread.
      if (refusal.code === 'too_large') reply.removeHeader('connection');
      sendProblem(reply, refusal);
      if (reply.statusCode >= 500)
        logger.error({ route: request.routeOptions.url, err: error }, 'A request failed.');
    });
  }

  /** Aborts when the caller hangs up or the server stops. */
  signalFor(reply: FastifyReply): AbortSignal {
    const known = this.open.get(reply);
    if (known) return known.signal;
    const controller = new AbortController();
    if (this.isClosing || reply.raw.destroyed) controller.abort();
    // If the caller has left already, no event will say so.
    if (reply.raw.destroyed) return controller.signal;
    const admitted = this.admitted.get(reply.request);
    const caller = admitted ? callerOf(admitted.principal) : '';
    this.open.set(reply, controller);
    this.openByCaller.add(caller);
    reply.raw.once('close', () => {
      this.open.delete(reply);
      this.openByCaller.remove(caller);
      if (!reply.raw.writableEnded) controller.abort();
    });
    return controller.signal;
  }

  mount<Service>(service: Service, routes: readonly Route<Service>[]): void {
    for (const route of routes) {
      this.app.route({
        method: route.method,
        url: route.path.replace('{id}', ':id'),
        onRequest: (request, reply) => this.admit(route, request, reply),
        bodyLimit: MAX_BODY_BYTES,
        handler: async (request, reply) => {
          const handled = await this.handle(service, route, request, reply);
          return send(reply, handled.ok && handled.value.later ? await handled.value.later() : handled);
        },
      });
    }
  }

  private async admit<Service>(route: Route<Service>, request: FastifyRequest, reply: FastifyReply) {
    const admitted = await this.gate.admitRequest(request, route.access, route.worksWhileInactive);
    if (!admitted.ok) return sendProblem(reply, admitted.reason);
    const { principal } = admitted.value;
    const limit = limitFor(this.limits, principal, request.query);
    if (!route.worksWhileInactive && !this.openByCaller.hasRoomFor(callerOf(principal), limit)) {
      return sendProblem(reply, {
        code: 'overloaded',
        message: 'Too many requests are open. Try again shortly.',
      });
    }
    const refusal = await this.expect(admitted.value, reply);
    return refusal && sendProblem(reply, refusal);
  }

  /** Makes room for the body of a request that the gate has admitted, before it is read. */
  async expect(admitted: Admitted, reply: FastifyReply): Promise<Refusal | undefined> {
    const { principal } = admitted;
    this.admitted.set(reply.request, admitted);
    // What a person sends, such as a stop or a vote, never depends on what they have read.
    const isUrgent = principal.kind === 'person' && reply.request.method !== 'GET';
    return (
      (isUrgent ? undefined : this.unread.refuse(callerOf(principal))) ?? this.bodies.expect(principal, reply)
    );
  }

  private async handle<Service>(
    service: Service,
    route: Route<Service>,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<Result<Reply>> {
    const { principal, configuration } = this.admitted.get(request) as Admitted;
    const body = await this.bodies.parse(reply);
    if (!body.ok) return body;
    try {
      return await route.handle(service, {
        principal,
        configuration,
        id: (request.params as { id?: string }).id ?? '',
        body: route.body && parseInput('body', route.body, body.value.value ?? {}),
        query: route.query && parseInput('query', route.query, request.query),
        header: (name) => request.headers[name]?.toString(),
        signal: this.signalFor(reply),
      });
    } finally {
      body.value.release();
    }
  }

  /** Ends waits with the state as it is, and lets other requests finish. */
  close(): Promise<void> {
    this.isClosing = true;
    for (const controller of this.open.values()) controller.abort();
    // Node closes idle connections only once, and overlooks those that a browser opened ahead of need.
    const sweep = setInterval(() => {
      this.app.server.closeIdleConnections();
      for (const socket of this.sockets) if (socket.bytesRead === 0) socket.destroy();
    }, IDLE_SWEEP_MS);
    return this.app.close().finally(() => clearInterval(sweep));
  }
}
