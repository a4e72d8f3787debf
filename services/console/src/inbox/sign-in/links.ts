import { personName } from '@countersign/config';
import { sha256 } from '@countersign/core';
import { parseInput, sendProblem } from '@countersign/http';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { ConsoleContext } from '../../context.ts';
import { barePage } from '../layout.ts';
import { markup } from '../markup.ts';
import { apiForm } from '../parts/forms.ts';
import { visible } from '../parts/text.ts';
import { SIGN_IN_PATH } from '../paths.ts';
import { sendHtml } from '../replies.ts';
import { cookieOf } from './cookies.ts';
import { nextPage } from './next.ts';
import { startSession } from './sessions.ts';

const LINK_PATH = `${SIGN_IN_PATH}/link`;

const linkSchema = z.strictObject({ name: personName, secret: z.string().max(200).default('') });

export function mountLinks(app: FastifyInstance, context: ConsoleContext): void {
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
