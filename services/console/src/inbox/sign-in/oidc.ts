import { fail, ok, type Result } from '@countersign/core';
import { publicUrlOf } from '@countersign/http';
import { flowSchema, Provider, refusalForProvider, type Flow } from '@countersign/identity';
import type { FastifyInstance } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { ConsoleContext } from '../../context.ts';
import { SIGN_IN_PATH } from '../paths.ts';
import { sendFailure } from '../replies.ts';
import { cookieOf } from './cookies.ts';
import { nextIn, nextPage, SIGN_IN_TIMEOUT_MS } from './next.ts';
import { startSession } from './sessions.ts';

const DISCOVERY_LIFETIME_MS = 60 * 60_000;

export const OIDC_PATH = `${SIGN_IN_PATH}/oidc`;
const CALLBACK_PATH = `${SIGN_IN_PATH}/callback`;

export function mountOidc(app: FastifyInstance, context: ConsoleContext): void {
  const providers = new LRUCache<string, Provider>({ max: 1, ttl: DISCOVERY_LIFETIME_MS });

  async function withProvider<Value>(
    work: (provider: Provider) => Promise<Result<Value>>,
  ): Promise<Result<Value>> {
    const configuration = (await context.configuration.active()) ?? context.configuration.latest;
    const settings = configuration.document.sign_in?.oidc;
    if (!settings) return fail({ code: 'not_found', message: 'No identity provider is configured.' });
    try {
      const callbackUrl = publicUrlOf(context, configuration) + CALLBACK_PATH;
      const provider =
        providers.get(configuration.hash) ??
        (await Provider.discover(settings, context.environment, callbackUrl));
      providers.set(configuration.hash, provider, { noUpdateTTL: true });
      return await work(provider);
    } catch (error) {
      const refusal = refusalForProvider(error);
      context.logger.warn(refusal.message);
      return fail(refusal);
    }
  }

  app.get(OIDC_PATH, async (request, reply) => {
    const begun = await withProvider((provider) => provider.begin(nextIn(request.query)).then(ok));
    if (!begun.ok) return sendFailure(reply, begun.reason);
    const flow = new URLSearchParams(begun.value.flow).toString();
    cookieOf(context, 'flow').write(reply, flow, SIGN_IN_TIMEOUT_MS);
    return reply.redirect(begun.value.url, 303);
  });

  app.get(CALLBACK_PATH, async (request, reply) => {
    const cookie = cookieOf(context, 'flow');
    const flow: Flow | undefined = flowSchema.safeParse(
      Object.fromEntries(new URLSearchParams(cookie.read(request))),
    ).data;
    cookie.clear(reply);
    if (!flow)
      return sendFailure(reply, {
        code: 'unauthenticated',
        message: 'This sign-in took too long, or was begun in another browser.',
      });
    const person = await withProvider((provider) => provider.finish(request.url, flow));
    const started = person.ok
      ? await startSession(context, reply, { ...person.value, linkHash: null })
      : person;
    return started.ok ? reply.redirect(nextPage.parse(flow.next), 303) : sendFailure(reply, started.reason);
  });
}
