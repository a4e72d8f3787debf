import { fail, invalidRequest, isJsonObject, ok, parseDurationMs, weightOf } from '@countersign/core';
import type { Json, Refusal, Result } from '@countersign/core';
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
import type { Exchange } from './exchange.ts';
import { SentArguments, splitArguments } from './sent-arguments.ts';

/** Beyond this, agents that have many requests open are refused rather than queued. Calls that wait count. */
const MAX_OPEN_EXCHANGES = 10_000;
/** Of a message without a tool's arguments. The SDK checks all of that against its schemas. */
const MAX_ENVELOPE_WEIGHT = 1024 * 1024;
const UNCOUNTED_ENVELOPE_WEIGHT = 4096;
const LARGE_ENVELOPE: Refusal = {
  code: 'too_large',
  message: "Apart from a tool's arguments, a message may be about 1 MiB.",
};
const TOO_MANY: Refusal = {
  code: 'overloaded',
  message: 'Too many MCP requests are open. Try again shortly.',
};
const SESSION_HEADER = 'mcp-session-id';
const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

type Admitted = Pick<Exchange, 'principal' | 'configuration' | 'answerByMs'>;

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
  const answerByMs = arrivedAtMs + parseDurationMs(admitted.value.configuration.document.gateway.wait);
  return ok({ ...admitted.value, answerByMs } as Admitted);
}

interface Gateway {
  readonly proposer: Proposer;
  readonly server: Server;
  readonly cancellations: Cancellations;
}

/** Parses the message, and keeps it counted against its agent for as long as it is in memory. */
async function receive({ bodies }: Server, reply: FastifyReply) {
  const parsed = await bodies.parse(reply);
  if (!parsed.ok) return parsed;
  const { value, release } = parsed.value;
  // A batch would be many calls for the price of one request, and MCP has dropped them.
  const { rest, args } = isJsonObject(value) ? splitArguments(value) : {};
  const weight = weightOf(rest);
  if (!rest || weight > MAX_ENVELOPE_WEIGHT) {
    release();
    return fail(rest ? LARGE_ENVELOPE : invalidRequest('Send one JSON-RPC message in each request.'));
  }
  return ok({ body: rest, sentArguments: countedArguments(args, release, weight, reply) });
}

function countedArguments(
  args: Json | undefined,
  release: () => void,
  envelopeWeight: number,
  reply: FastifyReply,
) {
  const sent = new SentArguments(args, () => {
    // The SDK keeps the rest of the message until the call ends.
    if (envelopeWeight <= UNCOUNTED_ENVELOPE_WEIGHT || reply.raw.destroyed) release();
  });
  if (reply.raw.destroyed) release();
  else reply.raw.once('close', () => sent.isInUse || release());
  return sent;
}

async function relay({ proposer, server, cancellations }: Gateway, admitted: Admitted, reply: FastifyReply) {
  const received = await receive(server, reply);
  if (!received.ok) return sendProblem(reply, received.reason);
  // The caller left while its message waited for room.
  if (reply.raw.destroyed) return reply.hijack();
  const { body, sentArguments } = received.value;
  const { headers, socket } = reply.request;
  const params = isJsonObject(body.params) ? body.params : {};
  const sender = { principal: admitted.principal, session: headers[SESSION_HEADER]?.toString() };
  if (body.method === 'notifications/cancelled') await cancellations.cancel(sender, params.requestId);
  // Nothing is kept under this id. It only tells one client's requests from another's.
  if (body.method === 'initialize') reply.header(SESSION_HEADER, randomHex(proposer.world));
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
  const exchange = {
    ...admitted,
    proposer,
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
      return undefined;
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
