import { fail, invalidRequest, isJsonObject, ok, parseDurationMs } from '@countersign/core';
import type { Refusal, Result } from '@countersign/core';
import {
  bearerTokenIn,
  MAX_BODY_BYTES,
  OpenRequests,
  publicUrlOf,
  sendProblem,
  type Server,
} from '@countersign/http';
import { randomHex, type RunningService } from '@countersign/process';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Proposer } from '../proposer.ts';
import { Cancellations } from './cancellations.ts';
import { habitsOf, sessionIdFor, waitsOf } from './clients.ts';
import type { Exchange } from './exchange.ts';
import { isWorthSkimming, receive, refuseAsTooLarge } from './receive.ts';

/** Beyond this, agents that have many requests open are refused rather than queued. Calls that wait count. */
const MAX_OPEN_EXCHANGES = 10_000;
const TOO_MANY: Refusal = {
  code: 'overloaded',
  message: 'Too many MCP requests are open. Try again shortly.',
};
const SESSION_HEADER = 'mcp-session-id';
const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

interface Admitted extends Pick<Exchange, 'principal' | 'configuration'> {
  readonly arrivedAtMs: number;
  /** From `?wait=`, with which a client says how long it can wait. */
  readonly askedWaitMs: number | undefined;
}

const hostnameOf = (url: string): string => (URL.canParse(url) ? new URL(url).hostname : '');

/** Keeps out web pages, also those that have pointed their own name at this machine. */
function refuseOtherSites(
  proposer: Proposer,
  { headers: { origin, host = '' } }: FastifyRequest,
): Refusal | undefined {
  const known = [...LOOPBACK_NAMES, hostnameOf(publicUrlOf(proposer, proposer.configuration.latest))];
  const refusal = (header: string) => ({
    code: 'forbidden',
    message: `The ${header} header names another site. If that is where Countersign is reached, set \`public_url\`.`,
  });
  if (origin !== undefined && !known.includes(hostnameOf(origin))) return refusal('Origin');
  // On a network, proxies and neighbours reach us by names that we cannot know.
  const listensOnLoopback = LOOPBACK_NAMES.includes(hostnameOf(proposer.ownUrl()));
  return listensOnLoopback && !known.includes(hostnameOf(`http://${host}`)) ? refusal('Host') : undefined;
}

async function admit(
  proposer: Proposer,
  { gate }: Server,
  request: FastifyRequest,
): Promise<Result<Admitted>> {
  const arrivedAtMs = proposer.world.nowMs();
  const refusal = refuseOtherSites(proposer, request);
  const admitted = refusal
    ? fail(refusal)
    : await gate.admit(bearerTokenIn(request.headers.authorization), 'agent');
  if (!admitted.ok) return admitted;
  const { wait } = request.query as { wait?: string };
  if (wait !== undefined && !/^\d+(\.\d+)?$/.test(wait))
    return fail(invalidRequest('`wait` must be a number of seconds, such as 45.'));
  const askedWaitMs = wait === undefined ? undefined : 1000 * Number(wait);
  return ok({ arrivedAtMs, askedWaitMs, ...admitted.value } as Admitted);
}

interface Gateway {
  readonly proposer: Proposer;
  readonly server: Server;
  readonly cancellations: Cancellations;
}

async function relay({ proposer, server, cancellations }: Gateway, admitted: Admitted, reply: FastifyReply) {
  const received = await receive(server, reply);
  if (!received) return reply;
  // The caller left while its message waited for room.
  if (reply.raw.destroyed) return reply.hijack();
  const { body, sentArguments } = received;
  const { headers, socket } = reply.request;
  const params = isJsonObject(body.params) ? body.params : {};
  const sender = { principal: admitted.principal, session: headers[SESSION_HEADER]?.toString() };
  if (body.method === 'notifications/cancelled') await cancellations.cancel(sender, params.requestId);
  // Nothing is kept under this id. It only tells one client's requests from another's.
  if (body.method === 'initialize')
    reply.header(SESSION_HEADER, sessionIdFor(body, randomHex(proposer.world)));
  const abandoning = new AbortController();
  const release = body.method === 'tools/call' ? cancellations.hold(sender, body.id, abandoning) : undefined;
  reply.raw.once('close', () => {
    release?.();
    if (!reply.raw.writableEnded) abandoning.abort();
  });
  const signal = server.signalFor(reply);
  // A stream that began before a shutdown was sent with keep-alive, and its open connection would hold the shutdown
  // up.
  reply.raw.once('finish', () => signal.aborted && socket.end());
  const request = new Request(`${proposer.ownUrl()}/mcp`, {
    method: 'POST',
    headers: Object.entries(headers).map(([name, value]) => [name, String(value)] as [string, string]),
    // Only a subscription is cut off by the signal. A tool call instead ends its wait, and still answers.
    signal: body.method === 'subscriptions/listen' ? signal : null,
  });
  // The SDK is large, and many deployments never need it.
  const { respond } = await import('./protocol.ts');
  const abandoned = abandoning.signal;
  const { principal, configuration, arrivedAtMs, askedWaitMs } = admitted;
  const habits = habitsOf(body, sender.session);
  const { maxWaitMs, prefersStructured, maxMessageBytes } = habits;
  const { waitMs, firstPatience, patience } = waitsOf(
    habits,
    parseDurationMs(configuration.document.gateway.wait),
    askedWaitMs,
  );
  const exchange = {
    proposer,
    principal,
    configuration,
    arrivedAtMs,
    waitMs,
    firstPatience,
    patience,
    isHurried: askedWaitMs === undefined && maxWaitMs !== undefined,
    prefersStructured,
    maxMessageBytes,
    sentArguments,
    signal: AbortSignal.any([signal, abandoned]),
    abandoned,
  };
  return reply.send(await respond(exchange, request, body));
}

/** Serves MCP over Streamable HTTP at `/mcp`, without sessions. */
export function startGateway(proposer: Proposer, server: Server): Promise<RunningService> {
  const open = new Map<FastifyRequest, Admitted>();
  const openByAgent = new OpenRequests();
  const gateway = { proposer, server, cancellations: new Cancellations(proposer) };
  server.app.route({
    method: ['POST', 'GET', 'DELETE'],
    url: '/mcp',
    bodyLimit: MAX_BODY_BYTES,
    async onRequest(request, reply) {
      const admitted = await admit(proposer, server, request);
      if (!admitted.ok) return sendProblem(reply, admitted.reason);
      const agent = admitted.value.principal.name;
      if (!openByAgent.hasRoomFor(agent, MAX_OPEN_EXCHANGES)) return sendProblem(reply, TOO_MANY);
      if (request.method !== 'POST') return reply.code(405).header('allow', 'POST').send();
      const refusal = await server.expect(admitted.value, reply);
      if (refusal) return sendProblem(reply, refusal);
      // The caller left while we checked, and no later event would say so.
      if (reply.raw.destroyed) return reply.hijack();
      open.set(request, admitted.value);
      openByAgent.add(agent);
      reply.raw.once('close', () => {
        open.delete(request);
        openByAgent.remove(agent);
      });
      return isWorthSkimming(request) ? refuseAsTooLarge(reply) : undefined;
    },
    handler(request, reply) {
      const admitted = open.get(request);
      return admitted ? relay(gateway, admitted, reply) : reply.hijack();
    },
  });
  return Promise.resolve({
    stop() {
      gateway.cancellations.stop();
      return Promise.resolve();
    },
  });
}
