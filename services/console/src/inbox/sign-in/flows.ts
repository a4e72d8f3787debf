// Each sign-in that is under way at the provider has its own cookie, so two tabs cannot overwrite each other's.
import { sha256 } from '@countersign/core';
import { flowSchema } from '@countersign/identity';
import type { FastifyReply } from 'fastify';
import * as z from 'zod';
import type { ConsoleContext } from '../../context.ts';
import { cookieOf } from './cookies.ts';
import { nextPage, SIGN_IN_TIMEOUT_MS } from './next.ts';

/** About a dozen ordinary flows. Past 8 KB of cookies, a proxy would refuse this browser's every request. */
const MAX_FLOWS_LENGTH = 4000;

const pendingSchema = flowSchema.extend({ next: z.string().transform(nextPage), begunAtMs: z.number() });
type PendingFlow = z.output<typeof pendingSchema>;

const cookieFor = (context: ConsoleContext, state: string) =>
  cookieOf(context, `flow-${sha256(state).slice(0, 12)}`);

const encoded = (flow: PendingFlow) => Buffer.from(JSON.stringify(flow)).toString('base64url');

function decoded(value = ''): PendingFlow | undefined {
  try {
    return pendingSchema.parse(JSON.parse(Buffer.from(value, 'base64url').toString()));
  } catch {
    return undefined;
  }
}

/** Keeps this flow, and drops the oldest others for which there is no room. */
export function keepFlow(context: ConsoleContext, reply: FastifyReply, flow: PendingFlow): void {
  const others = Object.entries(reply.request.cookies)
    .flatMap(([name, value]) => {
      const other = decoded(value);
      return other && cookieFor(context, other.state).name === name ? other : [];
    })
    .sort((left, right) => right.begunAtMs - left.begunAtMs);
  let length = 0;
  for (const one of [flow, ...others]) {
    const cookie = cookieFor(context, one.state);
    length += cookie.name.length + encoded(one).length;
    if (one === flow) cookie.write(reply, encoded(flow), SIGN_IN_TIMEOUT_MS);
    else if (length > MAX_FLOWS_LENGTH) cookie.clear(reply);
  }
}

/** The flow that the provider's answer belongs to, if this browser began it. It can be taken once. */
export function takeFlow(context: ConsoleContext, reply: FastifyReply): PendingFlow | undefined {
  const { state } = reply.request.query as { state?: unknown };
  if (typeof state !== 'string') return undefined;
  const cookie = cookieFor(context, state);
  const flow = decoded(cookie.read(reply.request));
  if (flow) cookie.clear(reply);
  return flow;
}
