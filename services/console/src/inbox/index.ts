import { TOKENS } from '@countersign/core';
import { csrfTokenOf, refusalForError, type Server } from '@countersign/http';
import type { PersonPrincipal } from '@countersign/identity';
import { allOf, type RunningService } from '@countersign/process';
import { fastifyCookie } from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ConsoleContext } from '../context.ts';
import { activationsPage } from './activations/list.ts';
import { activationPage } from './activations/page.ts';
import { logVersion, untilChanged } from './changes.ts';
import { EDIT_ROUTES } from './edit/routes.ts';
import { sendFailedPage } from './failures.ts';
import { fullPage } from './layout.ts';
import type { PageMaker } from './page.ts';
import { batchPage } from './pages/batch.ts';
import { historyPage, unknownPage } from './pages/history.ts';
import { overviewPage } from './pages/overview.ts';
import { queuePage } from './pages/queue.ts';
import { mountPasskeys } from './passkeys/routes.ts';
import { QUEUE_PATH, SIGN_IN_PATH, STANDING_PATH, STOPS_PATH, withQuery } from './paths.ts';
import { mountAssets, SECURITY_HEADERS, sendHtml } from './replies.ts';
import { reviewPage } from './review/page.ts';
import { cookieOf } from './sign-in/cookies.ts';
import { mountSignIn } from './sign-in/routes.ts';
import { standingPage } from './standing/page.ts';
import { mountStandingDigest } from './standing/signing.ts';
import { stopsPage } from './stops/page.ts';

const PAGES: Readonly<Record<string, PageMaker>> = {
  [QUEUE_PATH]: queuePage,
  [STOPS_PATH]: stopsPage,
  [STANDING_PATH]: standingPage,
  '/inbox/proposals/:id': reviewPage,
  '/inbox/batch': batchPage,
  '/inbox/unknown': unknownPage,
  '/inbox/history': historyPage,
  '/inbox/overview': overviewPage,
  '/inbox/activations': activationsPage,
  '/inbox/activations/:id': activationPage,
};

/**
 * Serves a page. For live updates, the browser requests the page again with the version that it has, and the reply is
 * held until the log has changed.
 */
const pageHandler =
  (context: ConsoleContext, server: Server, path: string, makePage: PageMaker) =>
  async (request: FastifyRequest, reply: FastifyReply) => {
    const session = cookieOf(context, 'session').read(request) ?? '';
    const admit = () => server.gate.admit(session, 'staff', path === STOPS_PATH);
    const seen = request.headers['x-after-version'];
    if (typeof seen === 'string' && (await admit()).ok)
      await untilChanged(context, seen, server.signalFor(reply));

    const version = await logVersion(context);
    const admitted = await admit();
    if (!admitted.ok) {
      if (admitted.reason.code !== 'unauthenticated')
        return sendFailedPage(context, server.gate, reply, admitted.reason);
      return reply.redirect(withQuery(SIGN_IN_PATH, { next: request.url }), 303);
    }
    const { id = '' } = request.params as { id?: string };
    const principal = admitted.value.principal as PersonPrincipal;
    const tokens = await context.reader.load(TOKENS);
    const visit = { ...admitted.value, principal, tokens, context, path, id, query: request.query };
    const state = { csrfToken: csrfTokenOf(session), version, wasComplete: context.search.isComplete() };
    const page = await makePage(visit);
    if (!page.ok) return sendFailedPage(context, server.gate, reply, page.reason);
    return sendHtml(reply, await fullPage(visit, page.value, state));
  };

/** The inbox only renders. Every decision made in it goes through the same API as any other. */
export async function startInbox(context: ConsoleContext, server: Server): Promise<RunningService> {
  server.mount(context, EDIT_ROUTES);
  await server.app.register(async (app) => {
    await app.register(fastifyCookie);
    app.addHook('onRequest', (_, reply, done) => {
      reply.headers(SECURITY_HEADERS);
      done();
    });
    app.setErrorHandler(async (error, request, reply) => {
      if (request.method !== 'GET') throw error;
      await sendFailedPage(context, server.gate, reply, refusalForError(error));
      if (reply.statusCode >= 500)
        context.logger.error({ route: request.routeOptions.url, err: error }, 'A page failed.');
    });
    mountAssets(app);
    mountSignIn(app, context, server.gate);
    mountPasskeys(app, context, server.gate);
    mountStandingDigest(app, context, server.gate);
    for (const [path, makePage] of Object.entries(PAGES))
      app.get(path, pageHandler(context, server, path, makePage));
    for (const path of ['/', '/inbox/']) app.get(path, (_, reply) => reply.redirect(QUEUE_PATH, 303));
    app.get('/inbox/*', (_, reply) =>
      sendFailedPage(context, server.gate, reply, { code: 'not_found', message: 'There is no such page.' }),
    );
  });
  return allOf();
}
