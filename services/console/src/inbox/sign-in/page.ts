import type { FastifyInstance } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { barePage } from '../layout.ts';
import { markup } from '../markup.ts';
import { SIGN_IN_PATH, withQuery } from '../paths.ts';
import { sendHtml } from '../replies.ts';
import { cookieOf } from './cookies.ts';
import { nextIn, SIGN_IN_TIMEOUT_MS } from './next.ts';
import { OIDC_PATH } from './oidc.ts';

export function mountSignInPage(app: FastifyInstance, context: ConsoleContext): void {
  app.get(SIGN_IN_PATH, (request, reply) => {
    const next = nextIn(request.query);
    cookieOf(context, 'next').write(reply, next, SIGN_IN_TIMEOUT_MS);
    const { oidc } = context.configuration.latest.document.sign_in ?? {};
    const content = markup`${oidc && markup`<a class="button primary" href="${withQuery(OIDC_PATH, { next })}">Sign in with ${new URL(oidc.issuer).host}</a>`}
      <p>${oidc ? 'Or run' : 'Run'} this where Countersign keeps its data, and open the link that it prints:</p>
      <pre>countersign sign-in NAME</pre>`;
    return sendHtml(reply, barePage({ title: 'Sign in', content }));
  });
}
