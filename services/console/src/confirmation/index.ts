import {
  CUSTOMER_ANSWERS,
  describeStepProgress,
  isPlan,
  showPlanTo,
  showProposalTo,
} from '@countersign/core';
import { STAGE_BY_STATUS, viewerOfVoter } from '@countersign/core';
import {
  CONFIRMATION_PATH,
  linkSecret,
  openConfirmationLink,
  parseInput,
  sendProblem,
} from '@countersign/http';
import type { OpenedLink, Server } from '@countersign/http';
import { loadPlanRun } from '@countersign/log';
import * as z from 'zod';
import type { ConsoleContext } from '../context.ts';
import { mountBrowserFiles, SECURITY_HEADERS, sendHtml } from '../inbox/replies.ts';
import { ASSETS_PATH, emptyPage } from './page.ts';
import { questionOf, questionOfPlan } from './question.ts';
import { INVALID_LINK, newsOf, type News } from './wording.ts';

const askingSchema = z.strictObject({
  secret: linkSecret,
  /** What was last pressed on this page, whether or not it arrived. */
  pressed: z.enum(CUSTOMER_ANSWERS).optional(),
  hasQuestion: z.boolean(),
});

/** `question` is HTML. */
type PageState = News & { readonly question?: string };

type Asking = z.output<typeof askingSchema>;

function stateOf(link: OpenedLink, { pressed, hasQuestion }: Asking): PageState {
  // A link that has ended may lie in a mailbox for years, so it tells only what came of the request.
  const isWanted = link.stage === 'open' && !hasQuestion;
  const shown = isWanted ? showProposalTo(viewerOfVoter(link.principal.voter), link.proposal) : undefined;
  return { question: shown && questionOf(shown).html, ...newsOf(link, pressed) };
}

/** A plan's steps know of a doubt or a late effect before the plan does, so once it has started they say where it stands. */
async function stateOfPlan(
  { reader, logId }: ConsoleContext,
  link: OpenedLink,
  { pressed, hasQuestion }: Asking,
): Promise<PageState> {
  const viewer = viewerOfVoter(link.principal.voter);
  const shown = showPlanTo(() => viewer, await loadPlanRun(reader, logId, link.proposal));
  if (!shown || link.stage === 'revoked' || !link.proposal.progress) {
    const question = shown && link.stage === 'open' && !hasQuestion ? questionOfPlan(shown).html : undefined;
    return { question, ...newsOf(link, pressed) };
  }
  const progress = shown.outcome === 'none' ? undefined : describeStepProgress(shown.steps);
  return newsOf({ ...link, stage: STAGE_BY_STATUS[shown.status] }, pressed, progress);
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
      if (link.ok && isPlan(link.value.proposal)) return stateOfPlan(context, link.value, asking);
      if (link.ok) return stateOf(link.value, asking);
      return link.reason.code === 'unauthenticated' ? INVALID_LINK : sendProblem(reply, link.reason);
    });
    registered();
  });
}
