import { CUSTOMER_ANSWERS, showProposalTo, viewerOfVoter } from '@countersign/core';
import {
  CONFIRMATION_PATH,
  linkSecret,
  openConfirmationLink,
  parseInput,
  sendProblem,
} from '@countersign/http';
import type { OpenedLink, Server } from '@countersign/http';
import * as z from 'zod';
import type { ConsoleContext } from '../context.ts';
import { mountBrowserFiles, SECURITY_HEADERS, sendHtml } from '../inbox/replies.ts';
import { ASSETS_PATH, emptyPage } from './page.ts';
import { questionOf } from './question.ts';
import { INVALID_LINK, newsOf, type News } from './wording.ts';

const askingSchema = z.strictObject({
  secret: linkSecret,
  /** What was last pressed on this page, whether or not it arrived. */
  pressed: z.enum(CUSTOMER_ANSWERS).optional(),
  hasQuestion: z.boolean(),
});

/** `question` is HTML. */
type PageState = News & { readonly question?: string };

function stateOf(link: OpenedLink, { pressed, hasQuestion }: z.output<typeof askingSchema>): PageState {
  // A link that has ended may lie in a mailbox for years, so it tells only what came of the request.
  const isWanted = link.stage === 'open' && !hasQuestion;
  const shown = isWanted ? showProposalTo(viewerOfVoter(link.principal.voter), link.proposal) : undefined;
  return { question: shown && questionOf(shown).html, ...newsOf(link, pressed) };
}

/** The page on which a customer confirms. It only renders, and the approval service takes the answer. */
export async function mountConfirmationPage(context: ConsoleContext, server: Server): Promise<void> {
  await server.app.register((app, _, registered) => {
    app.addHook('onRequest', (_, reply, done) => {
      reply.headers({ 'x-robots-tag': 'noindex', ...SECURITY_HEADERS });
      done();
    });
    mountBrowserFiles(app, ASSETS_PATH, 'confirmation');
    app.get<{ Params: { id: string } }>(`${CONFIRMATION_PATH}/:id`, ({ params }, reply) =>
      sendHtml(reply, emptyPage(params.id)),
    );
    // It changes nothing. It is a POST so that the secret travels in the body, which no proxy logs.
    app.post<{ Params: { id: string } }>(`${CONFIRMATION_PATH}/:id/state`, async (request, reply) => {
      const asking = parseInput('body', askingSchema, request.body);
      const link = await openConfirmationLink(context, server.gate, request.params.id, asking.secret);
      if (link.ok) return stateOf(link.value, asking);
      return link.reason.code === 'unauthenticated' ? INVALID_LINK : sendProblem(reply, link.reason);
    });
    registered();
  });
}
