import { personName } from '@countersign/config';
import { fail, ok, sha256, signInStream, signOut, type Result } from '@countersign/core';
import { parseInput, publicUrlOf, sendProblem, type Gate } from '@countersign/http';
import { flowSchema, Provider, refusalForProvider } from '@countersign/identity';
import type { Flow, PersonPrincipal } from '@countersign/identity';
import type { FastifyInstance } from 'fastify';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { ConsoleContext } from '../../context.ts';
import { barePage } from '../layout.ts';
import { markup } from '../markup.ts';
import { apiForm } from '../parts/forms.ts';
import { visible } from '../parts/text.ts';
import { QUEUE_PATH, SIGN_IN_PATH, withQuery } from '../paths.ts';
import { sendFailure, sendHtml } from '../replies.ts';
import { cookieOf } from './cookies.ts';
import { startSession } from './sessions.ts';

const SIGN_IN_TIMEOUT_MS = 15 * 60_000;
const DISCOVERY_LIFETIME_MS = 60 * 60_000;

const [LINK_PATH, OIDC_PATH, CALLBACK_PATH] = [
  `${SIGN_IN_PATH}/link`,
  `${SIGN_IN_PATH}/oidc`,
  `${SIGN_IN_PATH}/callback`,
];

/** Only a page of the inbox, so that a sign-in can never be made to lead somewhere else. */
const nextPage = z
  .string()
  .regex(/^\/inbox([/?][!-~]{0,2000})?$/)
  .catch(QUEUE_PATH);
const nextIn = (query: unknown) => nextPage.parse((query as { next?: unknown }).next);

const linkSchema = z.strictObject({ name: personName, secret: z.string().max(200).default('') });

function mountLinks(app: FastifyInstance, context: ConsoleContext): void {
  // Opening a link only shows a button, so a preview or a scanner cannot use it up.
  app.get(LINK_PATH, (request, reply) => {
    const { as: name } = parseInput('link', z.object({ as: personName }), request.query);
    const then = nextPage.parse(cookieOf(context, 'next').read(request));
    const fields = markup`<p>This link works once.</p><input type="hidden" name="name" value="${name}"><input type="hidden" name="secret" id="link-secret">
      <button class="primary" autofocus>Continue as ${visible(name)}</button>`;
    return sendHtml(
      reply,
      barePage({ title: 'Sign in', content: apiForm({ id: 'link', path: LINK_PATH, then }, fields) }),
    );
  });

  // No CSRF token is needed: the server takes only JSON, which browsers do not let a page of another origin send.
  app.post(LINK_PATH, async (request, reply) => {
    const { name, secret } = parseInput('body', linkSchema, request.body);
    const started = await startSession(context, reply, { name, groups: [], linkHash: sha256(secret) });
    if (!started.ok) return sendProblem(reply, started.reason);
    cookieOf(context, 'next').clear(reply);
    return { name };
  });
}

function mountOidc(app: FastifyInstance, context: ConsoleContext): void {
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

export function mountSignIn(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  mountLinks(app, context);
  mountOidc(app, context);

  app.get(SIGN_IN_PATH, (request, reply) => {
    const next = nextIn(request.query);
    cookieOf(context, 'next').write(reply, next, SIGN_IN_TIMEOUT_MS);
    const { oidc } = context.configuration.latest.document.sign_in ?? {};
    const content = markup`${oidc && markup`<a class="button primary" href="${withQuery(OIDC_PATH, { next })}">Sign in with ${new URL(oidc.issuer).host}</a>`}
      <p>${oidc ? 'Or run' : 'Run'} this where Countersign keeps its data, and open the link that it prints:</p>
      <pre>countersign sign-in NAME</pre>`;
    return sendHtml(reply, barePage({ title: 'Sign in', content }));
  });

  app.post('/inbox/sign-out', async (request, reply) => {
    const admitted = await gate.admitRequest(request, 'staff', true);
    if (!admitted.ok) return sendProblem(reply, admitted.reason);
    const { name, voter } = admitted.value.principal as PersonPrincipal;
    await context.journal.record(signInStream(context.logId, name), (signIns) =>
      signOut(signIns, voter.tokenId),
    );
    cookieOf(context, 'session').clear(reply);
    return { name };
  });
}
