import type { Document } from '@countersign/config';
import { fail, ok, type Result } from '@countersign/core';
import { publicUrlOf, refusalForError, type Gate } from '@countersign/http';
import { Provider, type SignInRefusal } from '@countersign/identity';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { ConsoleContext } from '../../context.ts';
import { keepFlow, takeFlow } from './flows.ts';
import { nextIn, rememberedNext } from './next.ts';
import { sendSignInPage } from './page.ts';
import { CALLBACK_PATH, OIDC_PATH } from './paths.ts';
import { signedInName, startSession } from './sessions.ts';

const DISCOVERY_LIFETIME_MS = 60 * 60_000;

const NO_PROVIDER: SignInRefusal = {
  code: 'not_found',
  message: 'This Countersign does not use a sign-in service.',
};

const UNKNOWN_FLOW: SignInRefusal = {
  code: 'unauthenticated',
  message: 'That sign-in is already over, or was begun in another browser.',
  cause:
    'The browser sent no cookie for this sign-in. If that happens every time, check that people open the inbox at `public_url`.',
};

/** One leg of a sign-in. It gives the address that the browser goes to next. */
type Leg = (provider: Provider, document: Document) => Promise<Result<string, SignInRefusal>>;

export function mountOidc(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  const providers = new LRUCache<string, Provider>({ max: 1, ttl: DISCOVERY_LIFETIME_MS });

  async function withProvider(leg: Leg): Promise<Result<string, SignInRefusal>> {
    const configuration = (await context.configuration.active()) ?? context.configuration.latest;
    const { hash, document } = configuration;
    const settings = document.sign_in?.oidc;
    if (!settings) return fail(NO_PROVIDER);
    const known = providers.get(hash);
    const callbackUrl = publicUrlOf(context, configuration) + CALLBACK_PATH;
    const provider = known ? ok(known) : await Provider.discover(settings, context.environment, callbackUrl);
    if (!provider.ok) return provider;
    if (!known) providers.set(hash, provider.value);
    return leg(provider.value, document);
  }

  async function refuse(reply: FastifyReply, next: string, refusal: SignInRefusal): Promise<FastifyReply> {
    context.logger.warn({ code: refusal.code }, `A sign-in failed. ${refusal.cause ?? refusal.message}`);
    const name = await signedInName(context, gate, reply.request);
    return sendSignInPage(context, reply, { next, name, refusal });
  }

  async function follow(reply: FastifyReply, next: string, leg: Leg): Promise<FastifyReply> {
    const onward = await withProvider(leg).catch((error: unknown) => {
      context.logger.error({ err: error }, 'A sign-in could not be recorded.');
      const { code, message: cause } = refusalForError(error);
      return fail({ code, message: 'Countersign could not record the sign-in. Try again.', cause });
    });
    return onward.ok ? reply.redirect(onward.value, 303) : refuse(reply, next, onward.reason);
  }

  app.get(OIDC_PATH, (request, reply) => {
    const next = nextIn(request.query);
    return follow(reply, next, async (provider) => {
      const begun = await provider.begin((request.query as { account?: unknown }).account === 'other');
      if (!begun.ok) return begun;
      keepFlow(context, reply, { ...begun.value.flow, next, begunAtMs: context.world.nowMs() });
      return ok(begun.value.url);
    });
  });

  app.get(CALLBACK_PATH, (request, reply) => {
    const flow = takeFlow(context, reply);
    if (!flow) return refuse(reply, rememberedNext(context, request), UNKNOWN_FLOW);
    return follow(reply, flow.next, async (provider, document) => {
      const person = await provider.finish(request.url, flow, document);
      if (!person.ok) return person;
      const { name, groups, warning } = person.value;
      if (warning) context.logger.warn(`${name} has only the roles under \`people\`. ${warning}`);
      const started = await startSession(context, reply, { name, groups, linkHash: null });
      return started.ok ? ok(flow.next) : started;
    });
  });
}
