import type { OidcSettings } from '@countersign/config';
import { statusOf, type Gate } from '@countersign/http';
import type { SignInRefusal } from '@countersign/identity';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { barePage } from '../layout.ts';
import { markup, type Content } from '../markup.ts';
import { code, folded, visible } from '../parts/text.ts';
import { passkeyButton } from '../passkeys/sign-in.ts';
import { SIGN_IN_PATH, withQuery } from '../paths.ts';
import { sendHtml } from '../replies.ts';
import { nextIn, rememberNext } from './next.ts';
import { OIDC_PATH } from './paths.ts';
import { signedInName } from './sessions.ts';

interface SignInState {
  /** Where every way in leads. */
  readonly next: string;
  /** Who is signed in already. */
  readonly name: string | undefined;
  /** Why the last try failed. */
  readonly refusal?: SignInRefusal;
}

const LINK_ADVICE = markup`<p>Ask an operator for a sign-in link. They make one with this command:</p>
  <pre>countersign sign-in NAME</pre>`;

const withSettingsMarked = (cause: string): Content =>
  cause.split(/`([\w:]+)`/).map((part, index) => (index % 2 ? code(part) : visible(part)));

const failure = ({ message, cause }: SignInRefusal): Content =>
  markup`<div class="notice bad" role="alert">${visible(message)}
    ${cause && folded('Details for an operator', markup`<p>${withSettingsMarked(cause)}</p>`)}</div>`;

const carryOn = (name: string, next: string): Content =>
  markup`<p>You are signed in as <strong>${visible(name)}</strong>.</p><a class="button primary" href="${next}">Continue</a>
    <p>Signing in as someone else signs you out.</p>`;

const providerButtons = ({ issuer }: OidcSettings, { next, name }: SignInState): Content => [
  name === undefined &&
    markup`<a class="button primary" href="${withQuery(OIDC_PATH, { next })}">Sign in with ${new URL(issuer).host}</a>`,
  markup`<a class="button" href="${withQuery(OIDC_PATH, { next, account: 'other' })}">Use another account</a>`,
];

async function waysIn(context: ConsoleContext, state: SignInState): Promise<Content> {
  const { oidc } = context.configuration.latest.document.sign_in ?? {};
  const buttons = [oidc && providerButtons(oidc, state), await passkeyButton(context, state.next)];
  return buttons.some(Boolean) ? [buttons, folded('Sign in by link', LINK_ADVICE)] : LINK_ADVICE;
}

/** A failed sign-in gets this page too, so that it offers every way in and still leads to `next`. */
export async function sendSignInPage(
  context: ConsoleContext,
  reply: FastifyReply,
  state: SignInState,
): Promise<FastifyReply> {
  const { next, name, refusal } = state;
  rememberNext(context, reply, next);
  if (refusal) reply.code(refusal.code === 'provider_unavailable' ? 502 : statusOf(refusal));
  const content = markup`<div class="sign-in">${refusal && failure(refusal)}${name !== undefined && carryOn(name, next)}${await waysIn(context, state)}</div>`;
  return sendHtml(reply, barePage({ title: refusal ? 'Signing in did not work' : 'Sign in', content }));
}

export function mountSignInPage(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  app.get(SIGN_IN_PATH, async (request, reply) => {
    const [next, name] = [nextIn(request.query), await signedInName(context, gate, request)];
    // They were sent here on the way to a page, and have since signed in in another tab.
    if (name !== undefined && 'next' in (request.query as object)) return reply.redirect(next, 303);
    return sendSignInPage(context, reply, { next, name });
  });
}
