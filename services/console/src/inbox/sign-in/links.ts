import { personName } from '@countersign/config';
import { sha256 } from '@countersign/core';
import { sendProblem, type Gate } from '@countersign/http';
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { ConsoleContext } from '../../context.ts';
import { barePage } from '../layout.ts';
import { markup, type Content } from '../markup.ts';
import { apiForm } from '../parts/forms.ts';
import { visible } from '../parts/text.ts';
import { SIGN_IN_PATH, withQuery } from '../paths.ts';
import { sendHtml } from '../replies.ts';
import { rememberedNext } from './next.ts';
import { sendSignInPage } from './page.ts';
import { LINK_PATH } from './paths.ts';
import { signedInName, startSession } from './sessions.ts';

const INCOMPLETE_LINK = {
  code: 'invalid_request',
  message: 'This link is incomplete. Copy all of it, or ask an operator for a new one.',
};

const linkSchema = z.strictObject({ name: personName, secret: z.string().max(200) });

function linkForm(name: string, next: string, signedIn: string | undefined): Content {
  const replaces =
    signedIn !== undefined &&
    signedIn !== name &&
    markup`<p>Continuing signs <strong>${visible(signedIn)}</strong> out of this browser.</p>`;
  const fields = markup`<p>This link works once.</p>${replaces}<input type="hidden" name="name" value="${name}"><input type="hidden" name="secret" id="link-secret">
    <button class="primary" autofocus>Continue as ${visible(name)}</button>`;
  const wayOut =
    signedIn === undefined
      ? markup`<a href="${withQuery(SIGN_IN_PATH, { next })}">Sign in another way</a>`
      : markup`<a href="${next}">Stay signed in as ${visible(signedIn)}</a>`;
  return markup`<div class="sign-in">${apiForm({ id: 'link', path: LINK_PATH, then: next }, fields)}<p>${wayOut}</p></div>`;
}

export function mountLinks(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  // Opening a link only shows a button, so a preview or a scanner cannot use it up.
  app.get(LINK_PATH, async (request, reply) => {
    const [next, signedIn] = [rememberedNext(context, request), await signedInName(context, gate, request)];
    const name = personName.safeParse((request.query as { as?: unknown }).as).data;
    if (name === undefined)
      return sendSignInPage(context, reply, { next, name: signedIn, refusal: INCOMPLETE_LINK });
    return sendHtml(reply, barePage({ title: 'Sign in', content: linkForm(name, next, signedIn) }));
  });

  // No CSRF token is needed: the server takes only JSON, which browsers do not let a page of another origin send.
  app.post(LINK_PATH, async (request, reply) => {
    const link = linkSchema.safeParse(request.body).data;
    if (!link) return sendProblem(reply, INCOMPLETE_LINK);
    const { name, secret } = link;
    const started = await startSession(context, reply, { name, groups: [], linkHash: sha256(secret) });
    return started.ok ? { name } : sendProblem(reply, started.reason);
  });
}
